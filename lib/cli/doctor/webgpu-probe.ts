// The child process in which `gpu-tracer doctor` times one dispatch by WebGPU's own timestamp queries. Its argument is
// the path of the `webgpu` package. It writes its result as JSON to file descriptor 3.

import { pathToFileURL } from 'node:url';
import { createGpuTracer } from '../..';
import type { Device, Gpu } from '../../sources/webgpu/api';
import { writerTo } from '../../util/write';

export interface WebGpuCheck {
  failure?: string;
  adapter: string;
  /** The GPU's time for the dispatch, and the host's for submitting it and reading that. */
  gpuNs: number;
  hostNs: number;
  warnings: string[];
}

async function check(gpu: Gpu): Promise<Partial<WebGpuCheck>> {
  const tracer = createGpuTracer({ webgpu: gpu, enabled: true });
  const adapter = (await gpu.requestAdapter()) as { requestDevice(): Promise<Device> } | null;
  if (!adapter) return { failure: 'WebGPU finds no adapter' };
  const device = await adapter.requestDevice();
  const module = device.createShaderModule({ code: '@compute @workgroup_size(64) fn nothing() {}' });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const encoder = device.createCommandEncoder({ label: '' });
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.dispatchWorkgroups(1024);
  pass.end();
  const beforeNs = process.hrtime.bigint();
  device.queue.submit([encoder.finish()]);
  const zone = [...(await tracer.close())].find(({ kind }) => kind === 'dispatch');
  const hostNs = Number(process.hrtime.bigint() - beforeNs);
  const { queues, warnings } = tracer.stats();
  if (!zone) return { failure: warnings[0].replace(/\.$/, '') };
  return { adapter: queues[0].device, gpuNs: zone.durationNs, hostNs, warnings };
}

async function main(path: string): Promise<void> {
  const { create } = (await import(pathToFileURL(path).href)) as { create(flags: string[]): Gpu };
  writerTo(3)(JSON.stringify(await check(create([]))));
  process.exit();
}

void main(process.argv[2]);
