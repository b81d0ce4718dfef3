// Finds, for each row of "after", the row of "before" that holds the same work.

import { isPlaceholder } from '../../query/row-names';
import { LazyMap } from '../../util/lazy-map';
import { listOf } from './input';
import type { Side, SideRow } from './side';
import type { PairedBy } from './types';

export interface Pair {
  before: SideRow;
  after: SideRow;
  /** Undefined if they have the same name. */
  pairedBy?: PairedBy;
}

interface Pairing {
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
const isCopy = ({ first }: SideRow): boolean => first.kind === 'copy';

const shapesOf = ({ first }: SideRow): string => listOf(first.shapes.map(({ shape }) => shape));

/** Two named kernels with different code, of which one only took the place of the other. */
export function isGuess({ before, after, pairedBy }: Pair): boolean {
  return pairedBy === 'position' && !(isNameless(before) && isNameless(after));
}

/** A label often ends in a counter, which shifts when the program makes one more object before it. */
const withoutCounters = ({ key, first }: SideRow): string =>
  first.name === first.clues.name ? key.replace(/\d+/g, '') : key;

export function pairRows(before: Side, after: Side): Pairing {
  const sides = [before, after].map(({ rows }) => [...rows.values()]);
  const pairOf = new Map<SideRow, Pair>();
  const unpaired = (side: number): SideRow[] => sides[side].filter((row) => !pairOf.has(row));

  /**
   * If both sides have equally many rows with one signature, these are paired: by their names if those are all the
   * same, and otherwise in the order in which they first ran.
   */
  const match = (signatureOf: Signature, pairedBy?: PairedBy): void => {
    const groups = new LazyMap<string, SideRow[][]>(() => [[], []]);
    for (const side of [0, 1]) for (const row of unpaired(side)) groups.of(signatureOf(row))[side].push(row);
    for (const [signature, [befores, afters]] of groups) {
      if (signature === '' || befores.length !== afters.length) continue;
      const byKey = new Map(afters.map((row) => [row.key, row]));
      const hasSameNames = befores.every(({ key }) => byKey.has(key));
      befores.forEach((before, i) => {
        const after = hasSameNames ? byKey.get(before.key)! : afters[i];
        const pair = { before, after, pairedBy: before.key === after.key ? undefined : pairedBy };
        pairOf.set(before, pair).set(after, pair);
      });
    }
  };
  // Among several with one clue, the shapes tell best which is which.
  const matchKernels = (clueOf: Signature, pairedBy: PairedBy, tieBreakers = [shapesOf]): void => {
    for (const more of [...tieBreakers, () => '']) {
      match((row) => {
        const clue = isCopy(row) || row.first.samples ? '' : clueOf(row);
        return clue && JSON.stringify([row.first.kind, clue, more(row)]);
      }, pairedBy);
    }
  };

  // The code comes before the name, because another kernel may now have that name.
  for (const clue of ['code', 'spirv'] as const)
    matchKernels(({ first }) => first.clues[clue], 'code', [withoutCounters, ({ key }) => key, shapesOf]);
  match(({ key }) => key);
  matchKernels(({ first }) => first.clues.name, 'label');
  matchKernels(({ first }) => first.clues.label, 'label');
  matchKernels(({ first }) => first.clues.line, 'line');
  // The position of a row is the last pair that first ran before it.
  const positions = new Map<SideRow, string>();
  for (const rows of sides) {
    let last = '(start)';
    for (const row of rows) {
      if (!isCopy(row) && pairOf.has(row)) last = `after ${pairOf.get(row)!.before.key}`;
      positions.set(row, last);
    }
  }
  matchKernels((row) => positions.get(row)!, 'position');
  return {
    pairs: sides[0].flatMap((row) => pairOf.get(row) ?? []),
    missing: unpaired(0),
    added: unpaired(1),
  };
}

/** A hint is something that unrelated programs may also share. */
type Evidence = 'proof' | 'hint' | 'none';

function evidenceOf(pair: Pair): Evidence {
  if (isCopy(pair.after) || isGuess(pair)) return 'none';
  const { before, after, pairedBy } = pair;
  const { name, kind, kernelNames } = after.first;
  if (kind === 'submit' || kind === 'barrier') return 'hint';
  const nameSaysNothing = pairedBy === 'position' || name.split(' / ').every(isPlaceholder);
  if (!nameSaysNothing) return 'proof';
  if (kernelNames.some((each) => before.first.kernelNames.includes(each))) return 'proof';
  if (shapesOf(before) === shapesOf(after)) return 'proof';
  // An edit of the workgroup size changes both the hash and the shape.
  return before.first.count === after.first.count ? 'hint' : 'none';
}

/** Whether the two sides are versions of one program. */
export function commonWork({ pairs, added, missing }: Pairing): Evidence {
  const found = new Set(pairs.map(evidenceOf));
  if (found.has('proof')) return 'proof';
  const onlyCopies = [...pairs.map(({ after }) => after), ...added, ...missing].every(isCopy);
  return found.has('hint') || (onlyCopies && pairs.length > 0) ? 'hint' : 'none';
}
