// Finds out whether `--gpu-metrics` works, by starting and stopping its samplers.

import { type GpuMetric, missingMetrics } from '../../format/gpu-metrics';
import { MetricSampling } from '../../sources/native/gpu-metrics/sampling';

export interface GpuMetricsDiagnosis {
  /** Null if CUDA shows no GPU. */
  device: string | null;
  /** Those that are sampled, and those that the GPU lacks. Both are empty if the sampler did not start. */
  metrics: readonly GpuMetric[];
  missing: readonly GpuMetric[];
  /** Why it does not work, and what to do. */
  problem: string | null;
}

export async function checkGpuMetrics(): Promise<GpuMetricsDiagnosis[]> {
  const sampling = await MetricSampling.start(() => {});
  await sampling.stop();
  return sampling.statuses().map(({ device = null, metrics, problem = null }) => ({
    device,
    metrics,
    missing: metrics.length > 0 ? missingMetrics(metrics) : [],
    problem,
  }));
}
