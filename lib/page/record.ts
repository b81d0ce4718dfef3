// Traces the WebGPU and WebGL of this document or Worker for `gpu-tracer run URL`.

import { RecordType } from '../format/records';
import { watchWebgl } from '../sources/webgl';
import { leaveWebgl } from '../sources/webgl/client';
import { pollQueues } from '../sources/webgl/queue';
import { unwatchGpu, watchGpu } from '../sources/webgpu/queries/adapters';
import { startDeferredReads } from '../sources/webgpu/queries/deferred-reads';
import { noticeOlderDevices } from '../sources/webgpu/queries/device';
import { host, setClock } from '../sources/webgpu/queries/host';
import type { Reader } from '../sources/webgpu/queries/record-bus';
import { type Client, pendingZonesOf, source } from '../sources/webgpu/queries/source';
import { AnimationFrames } from './animation-frames';
import type { Finish, RecorderSettings, Send } from './messages';
import { Profiles } from './profiles';
import { scope, watchEnds } from './scope';
import { Sender } from './sender';

const POLL_MS = 5;

/** Has this copy of the package leave new devices, and all of WebGL, to another. */
export function leaveNewDevices(): void {
  unwatchGpu(scope.navigator?.gpu);
  leaveWebgl();
}

export function record(
  { binding, wallMs, timeNs, cpu, client: wanted }: RecorderSettings,
  send: Send,
): Finish {
  if (source.queues.length === 0)
    setClock(timeNs + 1e6 * (performance.timeOrigin + performance.now() - wallMs));
  const sender = new Sender(send);
  const frames = new AnimationFrames((each) => sender.write(each));
  const profiles = new Profiles(`${binding} ${sender.id}`);
  const reader: Reader = {
    wantsHostSpans: true,
    includes: () => true,
    write(record) {
      frames.write(record);
      if (cpu && (record[0] as RecordType) === RecordType.Device) profiles.start();
      if ((record[0] as RecordType) === RecordType.HostSpan) profiles.takeIfOverdue();
    },
  };
  const gpu = scope.navigator?.gpu;
  const client: Client = { ...wanted, gpu: gpu ? watchGpu(gpu).id : 0, acceptsDelay: true };
  source.bus.add(reader);
  source.clients.add(client);
  // A recorder that comes after the page's first script may have missed a device.
  if ((scope.document?.readyState ?? 'loading') !== 'loading') noticeOlderDevices(globalThis as never);
  watchEnds(() => {
    source.endOpenWork();
    pollQueues();
    frames.release();
    sender.flushBeforeEnd();
    profiles.takeBeforeEnd();
  });
  scope.document?.addEventListener('visibilitychange', () => frames.end());
  watchWebgl();

  return async (waitMs) => {
    source.clients.delete(client);
    frames.isBlind = true;
    startDeferredReads();
    const deadlineNs = host.nowNs() + 1e6 * waitMs;
    while ((pendingZonesOf(source.queues) > 0 || frames.isDrawing) && host.nowNs() < deadlineNs)
      await new Promise<void>((done) => host.backgroundTimeout(done, POLL_MS));
    frames.end();
    frames.release();
    frames.isActive = false;
    source.bus.remove(reader);
    sender.close();
    profiles.stop();
  };
}
