// A driver that compiles a kernel in its first run makes a kernel that runs only once impossible to judge from one
// trace: any part of its time may be compiling.

import { formatDuration, formatPercent } from '../../util/text';
import { amountOf } from './input';
import type { Side } from './side';

/** A warning says so if such runs make more than this share of a total. */
const NOTED_SHARE = 0.1;

const WHERE = 'in kernels that ran only once, on a driver that compiles in that run';
const ADVICE = 'Use "gpu-tracer compare", or run each kernel several times.';

const unjudgedNs = ({ sums: [{ terms }] }: Side): number =>
  amountOf(terms.filter((runs) => runs.mayBeCompiling)).ns;

/** For a total that was not found to be slower. If such runs alone more than double it, it must not pass. */
export function judgeSingleRuns(before: Side, after: Side): { refusal?: string; warnings: string[] } {
  if (before.inputs.length + after.inputs.length > 2) return { warnings: [] };
  const [beforeNs, afterNs] = [before, after].map(unjudgedNs);
  if (afterNs - beforeNs > before.totalNs) {
    const growth = formatDuration(afterNs - beforeNs);
    return {
      refusal: `The total grew by ${growth} ${WHERE}, so the cause is unknown. ${ADVICE}`,
      warnings: [],
    };
  }
  const share = afterNs / after.totalNs;
  const warning = `${formatPercent(share)} of the new total lies ${WHERE}, and was not judged. ${ADVICE}`;
  return { warnings: share > NOTED_SHARE ? [warning] : [] };
}
