import type { Batch } from './batch';
import type { ZoneGroups } from './groups';
import type { Key } from './keys';
import type { Accumulator } from './totals';
import { type WorkRow, WorkScan } from './work';
import type { Zones } from './zone-row';

/** How many zones a key may look ahead. That is how `position` learns that the first work is part of a frame. */
const MAX_WAITING_ZONES = 250_000;

/** Passes on the zones of batches in their order, but holds them back while one of some keys wants to see later batches. */
export class Lookahead {
  /** They lack their batches' marks, which may take more memory than the zones. */
  readonly #waiting: Zones[] = [];
  #zones = 0;

  constructor(
    private readonly keys: () => readonly Key[],
    private readonly take: (zones: Zones) => void,
  ) {}

  add(batch: Batch): void {
    const { catalog, countedSlices } = batch;
    const mustWait = this.keys()
      .map((key) => key.preview?.(batch))
      .includes(true);
    if (countedSlices.length === 0) return;
    this.#waiting.push({ catalog, countedSlices });
    for (const { from, to } of countedSlices) this.#zones += to - from;
    if (!mustWait || this.#zones > MAX_WAITING_ZONES) this.flush();
    else batch.lend();
  }

  flush(): void {
    for (const zones of this.#waiting.splice(0)) this.take(zones);
    this.#zones = 0;
  }
}

/** Returns what takes batches, and adds their zones to `groups`. Flush it after the last batch. */
export function feed(groups: ZoneGroups<Accumulator<WorkRow>>): Lookahead {
  const scan = new WorkScan();
  return new Lookahead(
    () => groups.keys,
    (zones) => scan.forEach(zones, (zone) => groups.add(zone)),
  );
}
