// Takes the cost of tracing out of a diff's times.

import type { Estimate } from '../../stats/estimate';
import { sum } from '../../util/sum';
import type { Basis, DiffInput, InputRow, SeriesAmount, ShapeRuns } from './input';

/** The cost is a mean, so a run that is shorter than most may seem to consist of nothing else. It keeps this share. */
const LEAST_NET_SHARE = 0.1;

const less = (ns: number, costNs: number): number => Math.max(ns - costNs, LEAST_NET_SHARE * ns);

/** The errors stay the same in nanoseconds, and so are larger shares of the net time. */
function netEstimate({ log, error, degrees, timerError }: Estimate, costNs: number): Estimate {
  const share = less(Math.exp(log), costNs) / Math.exp(log);
  return { log: log + Math.log(share), error: error / share, degrees, timerError: timerError / share };
}

function netRuns(runs: ShapeRuns): ShapeRuns {
  const { program, frame, statistics, timestampNs: costNs = 0 } = runs;
  if (costNs === 0 || !statistics) return runs;
  const amount = (raw: SeriesAmount): SeriesAmount => ({ ...raw, ns: less(raw.ns, raw.count * costNs) });
  const [median, mean] = [statistics.median, statistics.mean].map((each) => netEstimate(each, costNs));
  const scatter = statistics.scatter * Math.exp(statistics.median.log - median.log);
  return { ...runs, program: amount(program), frame: amount(frame), statistics: { median, mean, scatter } };
}

function netRow(row: InputRow): InputRow {
  const costsNs = row.shapes.map(({ program, timestampNs = 0 }) => program.count * timestampNs);
  return { ...row, medianNs: less(row.medianNs, sum(costsNs) / row.count), shapes: row.shapes.map(netRuns) };
}

function netInput(input: DiffInput): DiffInput {
  const trace = input.trace!;
  const total = (per: Basis): number => less(trace.totalNs[per], trace.tracingNs[per]);
  return {
    ...input,
    rows: new Map([...input.rows].map(([key, row]) => [key, netRow(row)])),
    trace: { ...trace, totalNs: { program: total('program'), frame: total('frame') } },
  };
}

/** Unless every input says what tracing cost, they all keep it, so that no side seems faster for saying it. */
export function netOfTracing(sides: DiffInput[][]): DiffInput[][] {
  const isKnown = sides.flat().every(({ trace }) => trace && trace.tracingNs.program > 0);
  return isKnown ? sides.map((inputs) => inputs.map(netInput)) : sides;
}
