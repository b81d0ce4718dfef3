// Splits the change of a row into what comes from the number of its runs, from their shapes and from their speed, and
// puts that into words.

import { sum } from '../../util/sum';
import { formatCount, formatDuration } from '../../util/text';
import { type Amount, amountOf, type Runs } from './input';
import type { Cause, Change } from './types';

/** A cause that makes less than this share of what the largest makes is not mentioned. */
const MIN_SHARE_OF_LARGEST = 0.2;
const LISTED_SHAPES = 10;

type Shapes = Map<string, Runs>;

interface Part {
  ns: number;
  cause: Cause;
  detail: string;
}

export const formatRunCount = (count: number): string =>
  count >= 100 ? formatCount(Math.round(count)) : `${Number(count.toPrecision(3))}`;

function runsPart(before: Amount, after: Amount): Part {
  return {
    ns: before.count > 0 ? ((after.count - before.count) * before.ns) / before.count : after.ns,
    cause: after.count > before.count ? 'more runs' : 'fewer runs',
    detail: `${formatRunCount(before.count)} → ${formatRunCount(after.count)}`,
  };
}

function speedPart(before: Shapes, after: Shapes): Part {
  const shapes = [...after].flatMap(([shape, { count, ns }]) => {
    const old = before.get(shape);
    if (!old) return [];
    const eachNs = [old.ns / old.count, ns / count];
    return [{ shape, eachNs, ns: count * (eachNs[1] - eachNs[0]) }];
  });
  const ns = sum(shapes.map((shape) => shape.ns));
  const top = shapes.sort((a, b) => Math.sign(ns) * (b.ns - a.ns)).at(0);
  const where = top?.shape && after.size > 1 ? ` at ${top.shape}` : '';
  const detail = top ? top.eachNs.map(formatDuration).join(' → ') + where : '';
  return { ns, cause: ns > 0 ? 'slower runs' : 'faster runs', detail };
}

function shapesPart(ns: number, sides: Shapes[]): Part {
  const lists = sides.map((shapes) => [...shapes.values()].sort((a, b) => b.ns - a.ns));
  // A row may hold both dispatches and copies. Those that take longest decide.
  const unit = lists[1].at(0)?.unit;
  const [before, after] = lists.map((list) => {
    const alike = list.filter((runs) => runs.unit === unit);
    return sum(alike.map(({ size, count }) => size * count)) / sum(alike.map(({ count }) => count)) || 0;
  });
  let cause: Cause = 'other shapes';
  if (ns > 0 && after > before) cause = 'larger runs';
  if (ns < 0 && after < before) cause = 'smaller runs';
  const sizes = [before, after].map(formatRunCount);
  let detail = `${[...new Set(sizes)].join(' → ')} ${unit} on average${sizes[0] === sizes[1] ? ' on both sides' : ''}`;
  if (lists.every(({ length }) => length === 1))
    detail = lists
      .map(([runs]) => `${runs.shape} in ${formatDuration(runs.ns / runs.count)}`.trim())
      .join(' → ');
  return { ns, cause, detail };
}

function listShapes(sides: Shapes[]): Change['shapes'] {
  const all = [...new Set(sides.flatMap((shapes) => [...shapes.keys()]))].map((shape) => {
    const [before, after] = sides.map((shapes) => ({
      count: shapes.get(shape)?.count ?? 0,
      ns: shapes.get(shape)?.ns ?? 0,
    }));
    return { shape, before, after };
  });
  const change = ({ before, after }: (typeof all)[number]): number => Math.abs(after.ns - before.ns);
  return all.sort((a, b) => change(b) - change(a)).slice(0, LISTED_SHAPES);
}

/** Each side has one entry for each of its shapes. */
export function explainPair(
  before: Runs[],
  after: Runs[],
  verdict: Change['verdict'],
  thresholdPercent: number,
): Pick<Change, 'split' | 'shapes' | 'cause' | 'message'> {
  const [a, b] = [amountOf(before), amountOf(after)];
  const shapes = [before, after].map((side) => new Map(side.map((runs) => [runs.shape, runs])));
  const [runs, speed] = [runsPart(a, b), speedPart(shapes[0], shapes[1])];
  const restNs = b.ns - a.ns - runs.ns - speed.ns;
  // Where the shapes are the same, only the error of rounding is left.
  const shape = shapesPart(Math.abs(restNs) < 1e-9 * (a.ns + b.ns) ? 0 : restNs, shapes);

  // Counts and shapes are exact, but a difference in speed may be chance.
  const parts = [runs, shape].filter(({ ns }) => Math.abs(ns) > (a.ns * thresholdPercent) / 100);
  if ((verdict === 'slower' && speed.ns > 0) || (verdict === 'faster' && speed.ns < 0)) parts.push(speed);
  parts.sort((x, y) => Math.abs(y.ns) - Math.abs(x.ns));
  return {
    split: { runsNs: runs.ns, shapesNs: shape.ns, speedNs: speed.ns },
    shapes: listShapes(shapes),
    cause: parts.at(0)?.cause,
    message: parts
      .filter((part) => part === speed || Math.abs(part.ns) >= MIN_SHARE_OF_LARGEST * Math.abs(parts[0].ns))
      .map(({ cause, detail }) => `${cause}: ${detail}`)
      .join('; '),
  };
}
