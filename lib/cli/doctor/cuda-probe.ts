// The child process in which `gpu-tracer doctor` traces one fill through CUDA. It writes its result as JSON to file
// descriptor 3.

import { createGpuTracer } from '../..';
import { loadNative } from '../../sources/native/load';
import { loadedLibraries } from '../../sources/native/other-apis';
import { writerTo } from '../../util/write';

export interface CudaCheck {
  failure?: string;
  /** There is no CUDA driver. */
  lacksDriver?: boolean;
  /** Absent if there is no CUDA driver, or if the fill was not timed. */
  timed?: { device: string; cupti: string | null; gpuNs: number };
  warnings?: string[];
}

async function check(): Promise<CudaCheck> {
  const tracer = createGpuTracer({ enabled: true });
  const { hasDriver, failure } = loadNative().addon.checkCuda();
  if (!hasDriver) return { failure, lacksDriver: !failure };
  const fill = [...(await tracer.close())].find(({ kind }) => kind === 'copy');
  const { queues, warnings } = tracer.stats();
  // The first warning has the cause, and the others say that the trace is empty.
  if (!fill) return { warnings: warnings.slice(0, 1) };
  const cupti = loadedLibraries().find((path) => path.includes('/libcupti.so')) ?? null;
  return { timed: { device: queues[0].device, cupti, gpuNs: fill.durationNs }, warnings };
}

void check().then((result) => writerTo(3)(JSON.stringify(result)));
