import { formatBytes, formatFactor, formatPercent, formatRate } from '../../../util/text';
import type { LineProfile } from '../../../wgsl/profile';
import { distinctBytesOf, flopsPerByteOf } from '../roofline';
import { MIN_REUSE, reuseOf } from '../shares';
import type { Limit } from '../types';
import { fewerBytes, fewerReads } from '../words';
import { type Facts, heaviestLines, NOTABLE_SHARE, outcomeOf, type Rule } from './rule';

/** Counts alone show it below this many operations for each byte. GPUs can do 10 to 100. */
const PLAIN_OPERATIONS_FOR_A_BYTE = 2;

export const bytesOfLine = (line: LineProfile): number =>
  line.bytesRead +
  line.bytesWritten +
  line.workgroupBytesRead +
  line.workgroupBytesWritten +
  4 * (line.textureReads + line.textureWrites);

function limit(
  { profile }: Facts,
  basis: Limit['basis'],
  share: number | null,
  evidence: string,
  remedy: string,
): Limit {
  return {
    type: 'bandwidth',
    basis,
    share,
    evidence,
    lines: heaviestLines(profile.lines, bytesOfLine),
    remedy,
  };
}

function rereading(facts: Facts, share: number | null): Limit {
  const { bytesRead, workgroupBytesRead } = facts.profile.counts;
  const isTiled = workgroupBytesRead > bytesRead;
  const outcome = share === null ? '' : ` Without its reads it ${outcomeOf(facts, 'withoutReads')}.`;
  return limit(
    facts,
    share === null ? 'counts' : 'experiment',
    share,
    `It reads each byte of its input ${formatFactor(reuseOf(facts))} times${isTiled ? ', mostly from workgroup memory' : ''}.${outcome}`,
    fewerReads(isTiled),
  );
}

export const bandwidth: Rule = (facts) => {
  const bytes = formatBytes(distinctBytesOf(facts));
  if (!facts.onGpu) {
    const { flops, integerOps, bytesRead, bytesWritten } = facts.profile.counts;
    const isPlain = (count: number): boolean => flops + integerOps < PLAIN_OPERATIONS_FOR_A_BYTE * count;
    if (!isPlain(bytesRead + bytesWritten + facts.textureBytes)) return undefined;
    if (reuseOf(facts) >= MIN_REUSE) return rereading(facts, null);
    const evidence = `It moves ${bytes}, with ${formatFactor(flopsPerByteOf(facts))} flops for each byte. A GPU can do 10 to 100.`;
    return limit(facts, 'counts', null, evidence, fewerBytes());
  }
  const { roofline, shares } = facts.onGpu;
  const share = roofline.shareOfPeak.gbPerSecond;
  if (Math.max(share, shares.rereading) < NOTABLE_SHARE) return undefined;
  if (shares.rereading > share) return rereading(facts, shares.rereading);
  const evidence =
    `It moves ${bytes} at ${formatRate(roofline.gbPerSecond, 'B')}, ${formatPercent(share)} of the peak` +
    (share > 1 ? ', so a cache holds some of that.' : '.');
  return limit(facts, 'roofline', Math.min(1, share), evidence, fewerBytes(share));
};
