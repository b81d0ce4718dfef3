// Finds, for each row of "after", the row of "before" that holds the same work.

import { listOf } from './input';
import type { Side, SideRow } from './side';
import type { PairedBy } from './types';

export interface Pair {
  before: SideRow;
  after: SideRow;
  /** Undefined if they have the same name. */
  pairedBy?: PairedBy;
}

export interface Pairing {
  pairs: Pair[];
  added: SideRow[];
  missing: SideRow[];
}

/** Rows with the same signature are taken to be the same work. An empty one matches nothing. */
type Signature = (row: SideRow) => string;

/** What the layer calls a kernel that has no name. Any edit of its code changes that. */
const NAME_FROM_HASH = /\bshader_[0-9a-f]{8}\b/;

const isNameless = ({ first }: SideRow): boolean => NAME_FROM_HASH.test(first.clues.name);

/** Every program has copies, and they are named after their commands, so they say nothing of which program it is. */
export const isCopy = ({ first }: SideRow): boolean => first.kind === 'copy';

export const shapesOf = ({ first }: SideRow): string => listOf(first.shapes.map(({ shape }) => shape));

/** Two named kernels with different code, of which one only took the place of the other. */
export function isGuess({ before, after, pairedBy }: Pair): boolean {
  return pairedBy === 'position' && !(isNameless(before) && isNameless(after));
}

class Matcher {
  readonly pairs: Pair[] = [];
  /** The number of the pair that a row is in. */
  readonly #paired = new Map<SideRow, number>();

  constructor(private readonly sides: SideRow[][]) {}

  unpaired(side: number): SideRow[] {
    return this.sides[side].filter((row) => !this.#paired.has(row));
  }

  /** If both sides have equally many rows with one signature, these are paired in the order in which they first ran. */
  match(signatureOf: Signature, pairedBy?: PairedBy): void {
    const groups = new Map<string, SideRow[][]>();
    for (const side of [0, 1]) {
      for (const row of this.unpaired(side)) {
        const signature = signatureOf(row);
        if (signature === '') continue;
        if (!groups.has(signature)) groups.set(signature, [[], []]);
        groups.get(signature)![side].push(row);
      }
    }
    for (const [befores, afters] of groups.values()) {
      if (befores.length !== afters.length) continue;
      befores.forEach((before, i) => {
        this.#paired.set(before, this.pairs.length).set(afters[i], this.pairs.length);
        this.pairs.push({ before, after: afters[i], pairedBy });
      });
    }
  }

  /** Gives each row the number of the last pair that first ran before it. */
  positions(): Signature {
    const positions = new Map<SideRow, number>();
    for (const rows of this.sides) {
      let last = -1;
      for (const row of rows) {
        if (!isCopy(row)) last = this.#paired.get(row) ?? last;
        positions.set(row, last);
      }
    }
    return (row) => `${positions.get(row)}`;
  }
}

export function pairRows(before: Side, after: Side): Pairing {
  const matcher = new Matcher([before, after].map(({ rows }) => [...rows.values()]));
  const matchKernels = (clueOf: Signature, pairedBy: PairedBy): void => {
    // Among several with one clue, the shapes tell best which is which.
    for (const more of [shapesOf, () => '']) {
      matcher.match((row) => {
        const clue = isCopy(row) || row.first.samples ? '' : clueOf(row);
        return clue && JSON.stringify([row.first.kind, clue, more(row)]);
      }, pairedBy);
    }
  };
  matcher.match(({ key }) => key);
  matchKernels(({ first }) => first.clues.code, 'code');
  matchKernels(({ first }) => first.clues.name, 'label');
  matchKernels(({ first }) => first.clues.label, 'label');
  matchKernels(({ first }) => first.clues.line, 'line');
  matchKernels(matcher.positions(), 'position');
  return { pairs: matcher.pairs, missing: matcher.unpaired(0), added: matcher.unpaired(1) };
}
