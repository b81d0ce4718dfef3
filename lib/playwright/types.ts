import type { Trace } from '../trace/types';

/** Each is off by default, and does what the flag of `gpu-tracer run` with its name does. */
export interface GpuTraceOptions {
  /** Record the JavaScript stack of each dispatch, draw and copy. */
  stacks?: boolean;
  /** Keep each kernel's WGSL in the trace. */
  shaders?: boolean;
  /** Sample JavaScript, to say what ran while the GPU was idle. */
  cpu?: boolean;
}

export interface GpuFixtures {
  /**
   * Waits for the work that `page` and its Workers have submitted, stops tracing them, and gives their trace. A second
   * call gives the same work.
   *
   * @throws {GpuTracerError} `ERR_UNSUPPORTED` if the browser is not Chromium.
   * @throws {GpuTracerError} `ERR_NO_GPU_WORK` if the page has no WebGPU device. The message says why.
   * @throws {GpuTracerError} `ERR_ZONES_LOST` if the trace could not be written whole.
   * @example
   * import { expect, test } from 'gpu-tracer/playwright';
   *
   * test('the scene makes few pipelines', async ({ page, gpuTrace }) => {
   *   await page.goto('/');
   *   await expect(page).toHaveTitle('done');
   *   const { counts } = await (await gpuTrace()).report();
   *   expect(counts.pipelines).toBeLessThan(5);
   * });
   */
  gpuTrace: () => Promise<Trace>;
  /** Set it with `test.use()`, or under `use` in the config. */
  gpuTraceOptions: GpuTraceOptions;
}
