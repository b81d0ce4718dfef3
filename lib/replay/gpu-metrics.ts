// What a GPU's hardware counters say of a replayed kernel. It runs many times, and then what restores its inputs runs as
// often by itself. The difference is the kernel's, however short it is and whatever clock its host has.

import { setTimeout } from 'node:timers/promises';
import type { Timing } from '../analysis/limits/types';
import type { MetricSamples } from '../format/gpu-metrics';
import { figuresOfRepeats, type Period } from '../query/gpu-metrics/repeats';
import type { GpuMetrics } from '../query/gpu-metrics/row-sums';
import { canTraceCuda } from '../sources/native/cuda';
import { MetricSampling } from '../sources/native/gpu-metrics/sampling';
import { nowNs } from '../sources/v8/clock';
import type { Program } from './gpu/dispatch';
import type { ReplayDevice } from './gpu/replayer';
import type { Replay } from './replay';

/** The runs take about this long, and so does each pause, which shows what else uses the GPU. */
const [RUNS_MS, PAUSE_MS] = [200, 100];
const MAX_RUNS = 2000;

export const mayHaveMetrics = ({ name, isSoftware }: ReplayDevice): boolean =>
  canTraceCuda() && !isSoftware && /nvidia/i.test(name);

async function periodOf(work: () => Promise<unknown>): Promise<Period> {
  const startNs = nowNs();
  await work();
  return { startNs, endNs: nowNs() };
}

/** If there are none, it adds a warning that says why. */
export async function measureMetrics(
  replay: Replay,
  program: Program,
  { medianNs }: Timing,
  warnings: string[],
): Promise<GpuMetrics | undefined> {
  const runs = Math.min(MAX_RUNS, Math.ceil((1e6 * RUNS_MS) / medianNs));
  const samples: MetricSamples[] = [];
  const sampling = await MetricSampling.start((each) => samples.push(each));
  const pause = (): Promise<Period> => periodOf(() => setTimeout(PAUSE_MS));
  const measure = async (): Promise<GpuMetrics | string> => {
    await replay.prepareRepeats(program);
    const withKernel = await periodOf(() => replay.repeat(runs, true));
    const between = await pause();
    const without = await periodOf(() => replay.repeat(runs, false));
    const pauses = [between, await pause()];
    await sampling.stop();
    const { gpuMetrics, noGpuMetrics } = figuresOfRepeats(samples, {
      withKernel,
      without,
      pauses,
      runs,
      runNs: medianNs,
    });
    const cause =
      noGpuMetrics === 'shared'
        ? 'other work ran on the GPU'
        : 'the samples do not show the kernel well enough';
    return gpuMetrics ?? `There are no GPU metrics, because ${cause}.`;
  };
  try {
    const found = sampling.isRunning ? await measure() : undefined;
    if (typeof found === 'object') return found;
    const problems = sampling.statuses().flatMap(({ problem }) => problem ?? []);
    return void warnings.push(problems.at(0) ?? found!);
  } finally {
    await sampling.stop();
  }
}
