import type { Evidence, Roofline } from './types';

/** What has to pass between memory and the GPU at least once. Whatever else a kernel asks for, a cache can give it. */
export const distinctBytesOf = ({ profile: { touched }, textureBytes }: Evidence): number =>
  touched.bytesRead + touched.bytesWritten + textureBytes;

export const flopsPerByteOf = (evidence: Evidence): number =>
  evidence.profile.counts.flops / (distinctBytesOf(evidence) || 1);

export function rooflineOf(evidence: Evidence): Roofline | undefined {
  if (!evidence.measured) return undefined;
  const { medianNs, peak, experiments } = evidence.measured;
  const [gbPerSecond, gflops] = [
    distinctBytesOf(evidence) / medianNs,
    evidence.profile.counts.flops / medianNs,
  ];
  const shareOfPeak = { gbPerSecond: gbPerSecond / peak.gbPerSecond, gflops: gflops / peak.gflops };
  const least =
    Math.min(
      1,
      Math.max(shareOfPeak.gbPerSecond, shareOfPeak.gflops, experiments.smallestDispatch?.ratio ?? 0),
    ) || 1;
  return {
    gbPerSecond,
    gflops,
    peak,
    shareOfPeak,
    roof: shareOfPeak.gflops > shareOfPeak.gbPerSecond ? 'arithmetic' : 'bandwidth',
    bestNs: least * medianNs,
    mostGain: 1 / least,
  };
}
