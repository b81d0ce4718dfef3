// Buffers and textures that pile up, or that are collected without destroy().

import { Action, ObjectKind } from '../../../format/records';
import type { HostSpan, ThreadInfo } from '../../../model/catalog';
import { allocates, groupLabelOf } from '../../../model/uses';
import { Level } from '../../../stats/level';
import { LazyMap } from '../../../util/lazy-map';
import { formatCount, shortName } from '../../../util/text';
import type { Finding } from '../../findings';
import { Culprits } from '../culprits';
import type { Advice, Context, Rule } from '../types';

/** Objects are worth a word if they are many, or several and large. */
const MANY = 32;
const SEVERAL = 8;
const LARGE_BYTES = 2 ** 20;
const MAX_PILES = 4096;
const MAX_SAMPLES = 64;

const NOUNS: Partial<Record<ObjectKind, string>> = {
  [ObjectKind.Texture]: 'textures',
  [ObjectKind.Renderbuffer]: 'renderbuffers',
};

/** The objects of one kind and label that have not been destroyed. */
class Pile {
  count = 0;
  bytes = 0;
  collected = 0;
  /** Its count, by the number of submits so far. Time would make the result depend on the machine. */
  readonly level = new Level(MAX_SAMPLES);
  readonly culprits = new Culprits();

  constructor(readonly noun: string) {
    this.level.add(0, 0);
  }
}

/** Of a program whose own calls the trace lacks, only its heaps are known. */
function adviceOfHeap(finding: Finding): Advice[] {
  if (finding.type !== 'memoryGrowth') return [];
  const remedy = 'Unless the program is still loading, free what it no longer needs.';
  return [
    {
      type: 'leak',
      message: 'the GPU memory in use grows steadily',
      remedy,
      bytes: finding.toBytes - finding.fromBytes,
    },
  ];
}

export class Leak implements Rule {
  readonly #threads = new LazyMap((_: ThreadInfo) => ({ submits: 0, piles: new Map<string, Pile>() }));
  readonly #leaks = new Map<string, { count: number; bytes: number; pile: Pile }>();

  addSpan(span: HostSpan): void {
    const { use, bytes = 0 } = span;
    if (!use) return;
    const thread = this.#threads.of(span.thread);
    if (use.action === Action.Submit) thread.submits++;
    if (use.aliveBytes === undefined && use.action !== Action.Collect) return;
    if (use.object === undefined) return this.#judge(thread);
    const noun = NOUNS[use.object] ?? 'buffers';
    const key = noun + groupLabelOf(use, bytes);
    if (!thread.piles.has(key) && thread.piles.size < MAX_PILES) thread.piles.set(key, new Pile(noun));
    const pile = thread.piles.get(key);
    if (!pile) return;
    if (use.action === Action.Collect) return void pile.collected++;
    const change = allocates(use) ? 1 : -1;
    pile.count += change;
    pile.bytes += change * bytes;
    pile.level.add(thread.submits, pile.count);
    pile.culprits.add({ ...span, stack: undefined }, change);
  }

  /** The end of a device frees all, so what follows is judged apart. */
  #judge(thread: { submits: number; piles: Map<string, Pile> }): void {
    for (const pile of thread.piles.values()) {
      const [first, last] = pile.level.steadyGrowth(0, thread.submits) ?? [0, 0];
      const pilesUp = last - first >= SEVERAL && pile.count >= last;
      const isLost = pile.collected >= SEVERAL;
      if (!(pilesUp || isLost) || (pile.count < MANY && pile.bytes < LARGE_BYTES)) continue;
      // Objects without a label have a pile for each size.
      const key = pile.noun + JSON.stringify(pile.culprits.describe());
      const { count = 0, bytes = 0 } = this.#leaks.get(key) ?? {};
      this.#leaks.set(key, { count: count + pile.count, bytes: bytes + pile.bytes, pile });
    }
    thread.submits = 0;
    thread.piles.clear();
  }

  advice({ findings }: Context): Advice[] {
    if (this.#threads.size === 0) return findings.flatMap(adviceOfHeap);
    for (const thread of this.#threads.values()) this.#judge(thread);
    return [...this.#leaks.values()].map(({ count, bytes, pile }) => {
      const where = pile.culprits.describe();
      const objects = `${formatCount(count)} ${where.label ? `"${shortName(where.label)}" ` : ''}${pile.noun}`;
      const remedy = where.library
        ? `${shortName(where.library)} made them. Dispose of its objects when you are done with them.`
        : 'Destroy or delete each when you are done with it, or create one and reuse it.';
      return { type: 'leak', message: `${objects} are never destroyed`, remedy, bytes, ...where };
    });
  }
}
