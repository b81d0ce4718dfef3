// Finds on the page the things that findings and advice name. Each method returns undefined if the page lacks that thing, as it may
// with a filter.

import { processOf } from '../../analysis/finding-process';
import { type ProcessInfo, type Track, wholeOf } from '../../model/catalog';
import { describePlace } from '../../model/place-names';
import type { SourceLocation } from '../../model/types';
import { withoutNumbers } from '../../model/uses';
import type { ZonePlace } from '../../query/flame/zone-tree';
import type { IdleGap } from '../../analysis/queues';
import type { HotFunction } from '../../analysis/verdict/hot-functions';
import type { Cause } from '../../query/gaps/causes';
import type { Reading } from '../../query/reading';
import { SpanRole, type SpanType, type Target } from './data';
import { describeSource, shown, type SpanTypes } from './span-types';
import type { Tables } from './tables';
import type { TrackList } from './track-list';

/** Work of any kind, unless it has a `kind`. */
interface RowName {
  readonly name: string;
  readonly kind?: string;
}

type TypeTest = (type: SpanType) => boolean;

const isCall: TypeTest = ({ role }) => role === SpanRole.Call || role === SpanRole.Promise;

export class Targets {
  constructor(
    private readonly reading: Reading,
    private readonly tables: Tables,
    private readonly list: TrackList,
    private readonly types: SpanTypes,
  ) {}

  row(name: RowName): Target | undefined {
    const row = this.#indexOf(name);
    return row < 0 ? undefined : { type: 'row', row };
  }

  zone(name: RowName, zone: ZonePlace | undefined): Target | undefined {
    const [row, place] = [this.#indexOf(name), zone && this.list.placeOf(zone)];
    return row < 0 || !place ? undefined : { type: 'zone', row, place };
  }

  /** Of the first runs in which a software driver compiled a kernel of this name, or of any, the costliest. */
  firstRun(name?: string): Target | undefined {
    const run = this.reading.firstRunsInPart
      .filter((each) => each.compilingNs > 0 && (name === undefined || each.name.text === name))
      .sort((a, b) => b.compilingNs - a.compilingNs)
      .at(0);
    return run && this.zone({ name: run.name.text }, run.place);
  }

  queue(queue: Track): Target | undefined {
    const track = this.list.queues.get(queue);
    return track && { type: 'track', index: track.index };
  }

  /** With `ofAllQueues`, it is a gap of the queue's process. */
  gap(queue: Track, gap: Pick<IdleGap, 'afterNs' | 'durationNs'>, ofAllQueues = false): Target | undefined {
    const { idleTracks, queues } = this.list;
    const track = ofAllQueues ? idleTracks.get(wholeOf(queue.process)) : queues.get(queue);
    const times = { startNs: gap.afterNs, endNs: gap.afterNs + gap.durationNs };
    return track && { type: 'gap', place: { track: track.index, ...times } };
  }

  /** The gap in which a cause took most time. */
  gapOf(cause: Cause): Target | undefined {
    const place = this.list.largestGapOf(cause);
    return place && { type: 'gap', place };
  }

  frame(finding: { pid: number }, frame: number): Target {
    return { type: 'frame', process: this.list.processes.indexOf(processOf(finding)), frame };
  }

  counter(name: string, isWanted: (process: ProcessInfo, peak: number) => boolean): Target | undefined {
    const { counterInfos, counters } = this.list;
    const index = counterInfos.findIndex(
      (each, i) => each.name === name && isWanted(each.process, counters[i].peak),
    );
    return index < 0 ? undefined : { type: 'counter', index };
  }

  /** The calls of a name. If some are known to have been made by `caller`, only those. */
  calls(name: string, caller: SourceLocation | undefined): Target | undefined {
    const line = describeSource(caller);
    return this.#spans(
      (type) => isCall(type) && type.name === shown(name),
      (type) => !line || type.caller === line,
    );
  }

  /** The calls that a line made, or else the work that it launched. It prefers those of such a name, and with that label. */
  madeAt(place: SourceLocation, names: RegExp | undefined, label: string | undefined): Target | undefined {
    const line = describeSource(place);
    const hasLabel = ({ role, name, label: own = role === SpanRole.Gpu ? name : '' }: SpanType): boolean =>
      label === undefined || [own, withoutNumbers(own)].includes(shown(label));
    return this.#spans(
      (type) => type.caller === line,
      ({ name }) => names?.test(name) ?? true,
      hasLabel,
      isCall,
    );
  }

  /** The samples of a function. If it has a hottest line, those of that line. */
  samples(hot: SourceLocation & Pick<HotFunction, 'hottestLine'>): Target | undefined {
    const { file, line, hottestLine = line } = hot;
    const isOwnLine = hottestLine === line;
    const source = describeSource(isOwnLine ? hot : { file, line: hottestLine });
    const name = shown((isOwnLine && hot.function) || describePlace(hot, hottestLine));
    return this.#spans(
      (type) => type.role === SpanRole.Sample && type.name === name && type.source === source,
    );
  }

  /** The spans that are `wanted`. Each of `preferred` narrows them down, unless it would leave none. */
  #spans(wanted: TypeTest, ...preferred: TypeTest[]): Target | undefined {
    let spanTypes = this.types.indicesWhere(wanted);
    for (const isPreferred of preferred) {
      const fewer = spanTypes.filter((type) => isPreferred(this.types.list[type]));
      if (fewer.length > 0) spanTypes = fewer;
    }
    return spanTypes.length === 0 ? undefined : { type: 'spans', spanTypes };
  }

  #indexOf({ name, kind }: RowName): number {
    return kind === undefined ? this.tables.indexOfWork(name) : this.tables.indexOfName(name, kind);
  }
}
