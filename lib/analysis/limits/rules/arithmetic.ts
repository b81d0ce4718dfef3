import { formatAmount, formatDuration, formatFactor, formatPercent, formatRate } from '../../../util/text';
import type { Limit } from '../types';
import { LESS_ARITHMETIC } from '../words';
import { heaviestLines, NOTABLE_SHARE, type Rule } from './rule';

/** Counts alone show it from this many flops on for each byte that is asked for. GPUs can do 10 to 100. */
const PLAIN_FLOPS_FOR_A_BYTE = 100;

export const arithmetic: Rule = ({ profile: { counts, lines }, textureBytes, onGpu, measured }) => {
  const limit = (basis: Limit['basis'], share: number | null, evidence: string): Limit => ({
    type: 'arithmetic',
    basis,
    share,
    evidence,
    lines: heaviestLines(lines, (line) => line.flops + line.integerOps),
    remedy: LESS_ARITHMETIC,
  });
  if (!onGpu) {
    const forAByte = counts.flops / (counts.bytesRead + counts.bytesWritten + textureBytes || 1);
    const evidence = `It does ${formatFactor(forAByte)} flops for each byte that it reads or writes. A GPU can do 10 to 100.`;
    return forAByte >= PLAIN_FLOPS_FOR_A_BYTE ? limit('counts', null, evidence) : undefined;
  }
  const [{ roofline, shares }, share] = [onGpu, onGpu.roofline.shareOfPeak.gflops];
  if (Math.max(share, shares.computing) < NOTABLE_SHARE) return undefined;
  const rate = `It does ${formatRate(roofline.gflops, 'FLOP')}, ${formatPercent(share)} of the peak`;
  if (share >= shares.computing)
    return limit(
      'roofline',
      Math.min(1, share),
      rate + (share > 1.1 ? ', so it uses f16, or the compiler has spared it some.' : '.'),
    );
  const {
    medianNs,
    experiments: { withoutReads },
  } = measured!;
  const reads = withoutReads
    ? `Without its reads it still takes ${formatDuration(withoutReads.ratio * medianNs)}`
    : 'It does little else';
  const integers = `${formatAmount(counts.integerOps)} integer operations`;
  return limit(
    'experiment',
    shares.computing,
    `${rate}, where a sine or a division counts as one, and ${integers}. ${reads}.`,
  );
};
