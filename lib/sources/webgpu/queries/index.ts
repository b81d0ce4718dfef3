// What tracers and `gpu-tracer run` use of this source. They get it from first-copy.ts.

export { watchGpu } from './adapters';
export { finishDeferredReads } from './deferred-reads';
export { noticeOlderDevices } from './device';
export { host } from './host';
export { QuerySession } from './session';
export { pendingZonesOf, source } from './source';
