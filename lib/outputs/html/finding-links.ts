// Gives each finding links to the places on the timeline that it speaks of.

import { processOf } from '../../analysis/finding-process';
import type { Report } from '../../analysis/report';
import { CAUSE_NAMES, CAUSES, SAMPLED_CAUSES } from '../../query/gaps/causes';
import { functionName } from '../../model/place-names';
import { functionsWorthNaming } from '../../analysis/verdict/verdict';
import type { ProcessInfo } from '../../model/catalog';
import { isGpuWork, kindNamed } from '../../model/kinds';
import { formatDuration, printable } from '../../util/text';
import { splitFindings } from '../finding-order';
import { heapLines } from '../table';
import { type CauseData, type FindingData, liesInWork, type ReportData, type Target } from './data';
import { shown } from './span-types';
import type { Tables } from './tables';
import type { TrackList } from './track-list';

type Finding = Report['findings'][number];
/** A link has no target if the page lacks that place, as it may with a filter. */
type Link = [label: string, target: Target | undefined];

const MAX_LINKS = 3;
const MAX_LABEL_LENGTH = 40;
const MAX_MESSAGE_LENGTH = 1000;

class Links {
  constructor(
    private readonly report: Report,
    private readonly tables: Tables,
    private readonly list: TrackList,
    private readonly causes: CauseData[],
    private readonly isFiltered: boolean,
  ) {}

  of(finding: Finding): Link[] {
    switch (finding.type) {
      case 'verdict':
        return [['Show where', this.#cause(this.causes.find(({ cause }) => cause === finding.cause)!)]];
      case 'causes':
        return this.causes.map((each) => [each.name, this.#cause(each)]);
      case 'javascript':
        return functionsWorthNaming(
          finding.functions,
          this.causes.reduce((sum, { ns }) => sum + ns, 0),
        )
          .map(functionName)
          .map((name) => [name, { type: 'function', name: shown(name) }]);
      case 'busy': {
        const track = this.#queue(finding);
        return [[finding.queue, track === undefined ? undefined : { type: 'track', track }]];
      }
      case 'idle': {
        const track = this.#queue(finding);
        return finding.longest.map(({ afterNs: startNs, durationNs }) => [
          `Gap of ${formatDuration(durationNs)}`,
          track === undefined
            ? undefined
            : { type: 'gap', place: { track, startNs, endNs: startNs + durationNs } },
        ]);
      }
      case 'slowFirstRun':
        return [['First run', this.#row(finding, 'first')]];
      case 'copies':
        return finding.copies.map(({ name }) => [name, this.#row({ name, kind: 'copy' }, 'longest')]);
      case 'shortZones': {
        const short = this.report.zones.filter(({ medianNs }) => medianNs < finding.underNs);
        const work = short.filter(({ kind }) => isGpuWork(kindNamed(kind)));
        return (work.length > 0 ? work : short)
          .sort((a, b) => b.count - a.count)
          .map((row) => [row.name, this.#row(row, 'first')]);
      }
      case 'memoryGrowth':
        return [this.counter(finding.counter, (process) => process === processOf(finding))];
      case 'frames':
        return [finding.interval, finding.gpu ?? finding.interval].map(({ worstFrame }) =>
          this.#frame(finding, worstFrame),
        );
      case 'frameBudget':
        return this.report.findings.flatMap((other) =>
          other.type === 'slowFrame' && processOf(other) === processOf(finding) ? this.of(other) : [],
        );
      case 'slowFrame':
        return [this.#frame(finding, finding.frame)];
      case 'otherQueues':
      case 'part':
        return [['Show all', { type: 'all' }]];
    }
  }

  counter(name: string, isItsProcess: (process: ProcessInfo) => boolean): Link {
    const counter = this.list.counterInfos.findIndex(
      (each) => each.name === name && isItsProcess(each.process),
    );
    return [name, counter < 0 ? undefined : { type: 'counter', counter }];
  }

  /** The filter may have left out the work in which a cause lies. */
  #cause(data: CauseData): Target | undefined {
    return this.isFiltered && liesInWork(data) ? undefined : { type: 'cause', cause: data.cause };
  }

  #row({ name, kind }: { name: string; kind: string }, run: 'longest' | 'first'): Target | undefined {
    const row = this.tables.indexOfName(name, kind);
    return row < 0 ? undefined : { type: 'row', row, run };
  }

  #queue(finding: { pid: number; queue: string }): number | undefined {
    return [...this.list.queues].find(
      ([{ process, queue }]) => queue?.name === finding.queue && process === processOf(finding),
    )?.[1].index;
  }

  #frame(finding: { pid: number }, frame: number): Link {
    const process = this.list.processes.indexOf(processOf(finding));
    return [`Frame ${frame}`, { type: 'frame', process, frame }];
  }
}

/** The largest comes first. */
function causesOf({ spanNs, timesNs }: Extract<Finding, { type: 'causes' }>, list: TrackList): CauseData[] {
  return CAUSES.filter((cause) => timesNs[cause] > 0)
    .map((cause) => ({
      cause,
      name: CAUSE_NAMES[cause],
      ns: timesNs[cause],
      share: timesNs[cause] / spanNs,
      estimated: SAMPLED_CAUSES.includes(cause),
      ...list.gapsOf(cause),
    }))
    .sort((a, b) => b.ns - a.ns);
}

function withLinks(message: string, links: Link[]): FindingData {
  return {
    message: printable(message, MAX_MESSAGE_LENGTH),
    links: [...new Map(links)]
      .flatMap(([label, target]) => (target ? [{ label: printable(label, MAX_LABEL_LENGTH), target }] : []))
      .slice(0, MAX_LINKS),
  };
}

export function linkFindings(
  report: Report,
  tables: Tables,
  list: TrackList,
  isFiltered: boolean,
): Pick<ReportData, 'verdict' | 'causes' | 'findings'> {
  const causes = report.findings.flatMap((each) => (each.type === 'causes' ? causesOf(each, list) : []));
  const links = new Links(report, tables, list, causes, isFiltered);
  const linked = (finding: Finding): FindingData => withLinks(finding.message, links.of(finding));
  const verdict = report.findings.find(({ type }) => type === 'verdict');
  return {
    verdict: verdict ? linked(verdict) : null,
    causes,
    findings: [
      ...splitFindings(report.findings).others.map(linked),
      ...heapLines(report).map(({ heap, line }) =>
        withLinks(line, [links.counter(heap.name, ({ pid }) => pid === heap.pid)]),
      ),
      ...(report.cost ? [withLinks(report.cost.message, [])] : []),
    ],
  };
}
