// Pipelines, shader modules and bind groups that are built again, with the same contents.

import { Action, ObjectKind } from '../../../format/records';
import type { HostSpan, ThreadInfo } from '../../../model/catalog';
import { LazyMap } from '../../../util/lazy-map';
import { formatCount, shortName } from '../../../util/text';
import { Culprits } from '../culprits';
import { type Advice, type Context, NOTABLE_SHARE, type Rule } from '../types';

export const MIN_REPEATS = 8;
const MIN_REPEATED_SHARE = 0.25;
/** A thread's contents past this many are counted as distinct. */
const MAX_CONTENTS = 2 ** 16;

const NOUNS: Partial<Record<ObjectKind, string>> = {
  [ObjectKind.Pipeline]: 'pipelines',
  [ObjectKind.Module]: 'shader modules',
  [ObjectKind.BindGroup]: 'bind groups',
};

class Builds {
  count = 0;
  repeats = 0;
  repeatsNs = 0;
  isSampled = false;
  readonly culprits = new Culprits();
  readonly contents = new LazyMap((_: ThreadInfo) => new Set<number>());
}

export class Rebuilt implements Rule {
  readonly #kinds = new LazyMap((_: ObjectKind) => new Builds());

  addSpan(span: HostSpan): void {
    if (span.use?.action !== Action.Create || !NOUNS[span.use.object!]) return;
    const { object, content, weight } = span.use;
    const builds = this.#kinds.of(object!);
    const contents = builds.contents.of(span.thread);
    builds.count += weight;
    builds.isSampled ||= weight > 1;
    if (content === undefined) return;
    if (!contents.has(content)) return void (contents.size < MAX_CONTENTS && contents.add(content));
    builds.repeats += weight;
    if (!span.isAsync) builds.repeatsNs += weight * (span.endNs - span.timeNs);
    builds.culprits.add(span);
  }

  advice({ spanNs }: Context): Advice[] {
    const kinds = new Map(
      [...this.#kinds].filter(
        ([, { count, repeats }]) => repeats >= Math.max(MIN_REPEATS, MIN_REPEATED_SHARE * count),
      ),
    );
    // One change mends both.
    const modulesNs = kinds.get(ObjectKind.Module)?.repeatsNs ?? 0;
    if (kinds.has(ObjectKind.Pipeline)) kinds.delete(ObjectKind.Module);
    return [...kinds].flatMap(([kind, { count, repeats, repeatsNs, isSampled, culprits }]): Advice[] => {
      const where = culprits.describe();
      const gainNs = repeatsNs + (kind === ObjectKind.Pipeline ? modulesNs : 0);
      if (where.library && gainNs < NOTABLE_SHARE * spanNs) return [];
      const objects = (where.label ? `"${shortName(where.label)}" ` : '') + NOUNS[kind];
      const message = isSampled
        ? `about ${formatCount(Number(repeats.toPrecision(2)))} ${objects} built again, unchanged`
        : `${formatCount(count)} ${NOUNS[kind]} built, ${formatCount(count - repeats)} of them distinct${where.label ? `: "${shortName(where.label)}"` : ''}`;
      const remedy = where.library
        ? `${shortName(where.library)} builds them. Reuse its objects where you can, or call it less often.`
        : 'Build each once, outside the loop, and reuse it.';
      return [{ type: 'rebuilt', message, remedy, gainNs, ...(isSampled && { estimated: true }), ...where }];
    });
  }
}
