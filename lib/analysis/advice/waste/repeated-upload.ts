// The same bytes, uploaded again and again.

import { Action, Check } from '../../../format/records';
import type { HostSpan } from '../../../model/catalog';
import { LazyMap } from '../../../util/lazy-map';
import { sum } from '../../../util/sum';
import { formatBytes, formatCount, shortName } from '../../../util/text';
import { Culprits } from '../culprits';
import type { Advice, Rule } from '../types';

/** Equal fingerprints count once this many uploads were found equal in all their bytes, and none was found to differ. */
const MIN_CHECKS = 2;
const MIN_WASTED_BYTES = 2 ** 19;
const MAX_CONTENTS = 4096;

/** The uploads that repeat one fingerprint. */
class Repeats {
  count = 0;
  bytes = 0;
  ns = 0;
  checks = 0;
  readonly culprits = new Culprits();
}

export class RepeatedUpload implements Rule {
  #seenOnce = new Set<string>();
  readonly #contents = new LazyMap((_: string) => new Repeats());

  addSpan(span: HostSpan): void {
    if (span.use?.action !== Action.Write || span.use.content === undefined) return;
    const key = `${span.process.pid} ${span.thread.id} ${span.use.content}`;
    if (!this.#contents.has(key) && !(this.#seenOnce.has(key) && this.#contents.size < MAX_CONTENTS)) {
      if (this.#seenOnce.size === MAX_CONTENTS) this.#seenOnce = new Set();
      return void this.#seenOnce.add(key);
    }
    const repeats = this.#contents.of(key);
    repeats.count++;
    repeats.bytes += span.bytes ?? 0;
    repeats.ns += span.endNs - span.timeNs;
    if (span.use.check !== undefined) repeats.checks += span.use.check === Check.Same ? 1 : -Infinity;
    repeats.culprits.add(span);
  }

  advice(): Advice[] {
    const byPlace = new LazyMap((_: string): Repeats[] => []);
    for (const repeats of this.#contents.values())
      if (repeats.checks >= MIN_CHECKS) byPlace.of(JSON.stringify(repeats.culprits.describe())).push(repeats);
    return [...byPlace.values()].flatMap((all): Advice[] => {
      const [count, bytes, gainNs] = (['count', 'bytes', 'ns'] as const).map((key) =>
        sum(all.map((each) => each[key])),
      );
      if (bytes < MIN_WASTED_BYTES) return [];
      const where = all[0].culprits.describe();
      const what = where.label ? `"${shortName(where.label)}"` : formatBytes(bytes / count);
      const same = all.length > 1 ? `the same ${formatCount(all.length)} contents` : 'the same bytes';
      const message = `${what} uploaded ${formatCount(count + all.length)} times with ${same}`;
      const remedy = 'Upload it only when it changes. To reset it, copy it on the GPU.';
      // The first repeat has nothing to be checked against.
      const estimated = all.some((each) => each.checks < each.count - 1) || undefined;
      return [{ type: 'repeatedUpload', message, remedy, gainNs, bytes, estimated, ...where }];
    });
  }
}
