// The counts of one trace, and the lines of the program behind them.

import { Action, ObjectKind } from '../../format/records';
import { describeLine } from '../../model/place-names';
import { groupLabelOf } from '../../model/uses';
import type { Batch } from '../../query/batch';
import { CountsBuilder } from '../../query/counts/counts';
import { type CountName, type Counts, eachCount } from '../../query/counts/types';
import type { Visitor } from '../../query/reading';
import { LaunchSites, Sites } from '../../query/sites';
import type { ZoneRow } from '../../query/zone-row';
import type { Tally } from '../../stats/tally';
import { LazyMap } from '../../util/lazy-map';

export interface CountsInput {
  counts: Counts;
  byLabel: Record<CountName, Tally<string>>;
  /** They are of the program's own calls, and not of its driver's. */
  hasUses: boolean;
  /** The line behind a label of a count, as in "app.mjs:12". */
  lineOf(name: CountName, label: string): string | undefined;
}

const ACTIONS: Record<CountName, Action[]> = {
  submits: [],
  dispatches: [],
  draws: [Action.Draw],
  invocations: [],
  pipelines: [Action.Create],
  buffers: [Action.Create],
  textures: [Action.Create],
  bytesUploaded: [Action.Write],
  bytesReadBack: [Action.Read],
  roundTrips: [Action.Read, Action.Wait],
  peakBytes: [Action.Create],
};

export class CountsInputBuilder implements Visitor {
  readonly #counts = new CountsBuilder();
  readonly #launches = new LaunchSites();
  /** By the action and the label. */
  readonly #sites = new LazyMap((_: string) => new Sites());

  beginBatch(batch: Batch): void {
    this.#counts.beginBatch(batch);
    for (const mark of batch.marks) {
      if (mark.type !== 'hostSpan' || !mark.use?.site) continue;
      const { action, object } = mark.use;
      this.#launches.add(mark);
      if (object === ObjectKind.Module || object === ObjectKind.BindGroup) continue;
      const isPipeline = object === ObjectKind.Pipeline;
      this.#sites.of(`${action} ${isPipeline} ${groupLabelOf(mark.use, mark.bytes ?? 0)}`).add(mark);
    }
  }

  addZone(zone: ZoneRow): void {
    this.#counts.addZone(zone);
  }

  build(): CountsInput {
    const lineOf = (name: CountName, label: string): string | undefined => {
      const sites = ACTIONS[name].flatMap(
        (action) => this.#sites.get(`${action} ${name === 'pipelines'} ${label}`) ?? [],
      );
      const {
        file,
        line = 0,
        column,
      } = ACTIONS[name].length > 0 ? (sites.at(0)?.commonest() ?? {}) : this.#launches.of(label);
      return file && describeLine({ file, line, column });
    };
    const counts = this.#counts;
    return {
      counts: counts.counts(),
      byLabel: eachCount((name) => counts.byLabel(name)),
      hasUses: counts.hasUses,
      lineOf,
    };
  }
}
