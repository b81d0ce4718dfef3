// Only some runtimes show WebGPU's classes, so the calls of each class are timed once an object of it is met.

import { wrapHostCalls } from '../host-calls';
import { oncePerClass } from '../intercept';
import { source } from './source';

const timeCallsOf = (className: string): ((instance: object) => void) =>
  oncePerClass((prototype) =>
    wrapHostCalls({ [className]: { prototype } }, source.hostSpans, source.windowTrackers),
  );

export const timeDeviceCalls = timeCallsOf('GPUDevice');
export const timeQueueCalls = timeCallsOf('GPUQueue');
export const timeBufferCalls = timeCallsOf('GPUBuffer');
export const timeTextureCalls = timeCallsOf('GPUTexture');
export const timeRenderPassCalls = timeCallsOf('GPURenderPassEncoder');
