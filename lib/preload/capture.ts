// What `gpu-tracer explain` sets up in each thread of each Node, Bun and Deno process.

import { randomUUID } from 'node:crypto';
import { Capturer } from '../capture/in-program/capturer';
import { InboxWriter } from '../capture/inbox';
import { type CaptureRequest, REQUEST_VARIABLE } from '../capture/messages';
import { onAddonLoaded, wrapDawnCreate } from '../sources/webgpu/dawn-flags';
import { watchNavigatorGpu } from './navigator-gpu';
import { runVariables } from './run-variables';

const request = JSON.parse(runVariables[REQUEST_VARIABLE]!) as CaptureRequest & { folder: string };
const capturer = new Capturer(request, new InboxWriter(request.folder, randomUUID()));

onAddonLoaded((path, isDawn) => isDawn && (capturer.dawn = path));
wrapDawnCreate((flags, create) => {
  const gpu = create(flags);
  capturer.watch(gpu, flags);
  return gpu;
});
watchNavigatorGpu((gpu) => capturer.watch(gpu));
process.on('exit', () => capturer.finishNow());
if (!process.versions.bun && !process.versions.deno)
  (require('./own-env-workers') as typeof import('./own-env-workers')).preloadInOwnEnvWorkers(runVariables);
