// Connects a tracer to the source that uses WebGPU's timestamp queries. It runs in a page too.

import { FieldWriter } from '../format/field-writer';
import { DETAILS, FULL_START_NS } from '../format/records';
import type { RecordReader } from '../sources/common/session';
import { Slots } from '../sources/common/slots';
import type { Gpu } from '../sources/webgpu/api';
import { loadQueries } from '../sources/webgpu/queries/first-copy';
import { type QuerySession, refuseHandles } from '../sources/webgpu/queries/session';
import type { WebGpuClasses } from '../sources/webgpu/intercept';
import { tracingTime } from '../sources/webgpu/tracing-time';
import { invalidOption } from '../util/check-arguments';
import { GpuTracerError } from '../util/errors';
import type { CommonSettings } from './common-options';
import { OwnTime } from './own-time';
import type { TracerSource } from './source';

const NO_DEVICE =
  'Nothing was traced, because no device of the GPU object in the option webgpu was timed. Create the tracer before ' +
  'the program calls requestAdapter(), and on the same thread.';

const NO_CONTEXT = 'Nothing was traced, because no context of WebGL was used on this thread.';

export interface WebGpuSource extends TracerSource {
  readonly session: QuerySession;
}

export function checkGpu(gpu: unknown): object {
  if (typeof (gpu as Partial<Gpu> | null)?.requestAdapter === 'function') return gpu as object;
  throw invalidOption('webgpu', gpu, "navigator.gpu, or what the webgpu package's create() returns");
}

function openReader(session: QuerySession, wantsHostSpans: boolean): RecordReader {
  const waiting = new FieldWriter();
  session.addOutput({ wantsHostSpans, write: (record) => void waiting.bytes(record) });
  return {
    read() {
      const { written } = waiting;
      waiting.clear();
      return written;
    },
    close() {},
  };
}

/** Through `classes`, it notices submits to devices that are older than the tracer. */
export function openWebGpuSource(
  { webgpu, detail, stacks, maxPendingZones, overhead, hasDefaultOverhead }: CommonSettings,
  classes: WebGpuClasses[] = [],
): WebGpuSource {
  const { QuerySession, source, host, watchGpu, noticeOlderDevices } = loadQueries();
  // A page that has only WebGL has no GPU object.
  const gpu = webgpu === undefined ? 0 : watchGpu(checkGpu(webgpu)).id;
  [globalThis as unknown as WebGpuClasses, ...classes].forEach(noticeOlderDevices);
  const slots = new Slots(refuseHandles);
  const notBeforeNs = hasDefaultOverhead ? host.nowNs() + FULL_START_NS : undefined;
  const session = new QuerySession(
    {
      gpu,
      detail: DETAILS.indexOf(detail),
      stacks,
      shaders: false,
      maxPendingZones,
      overhead: overhead === undefined ? undefined : { share: overhead / 100, notBeforeNs },
      acceptsDelay: overhead !== undefined,
    },
    slots,
  );
  return {
    session,
    slots,
    records: openReader(session, false),
    openFullReader: () => openReader(session, true),
    ownTime: new OwnTime(host.nowNs, (ns) => tracingTime.add(ns), source.hostSpans),
    automatic: true,
    windowTrackers: source.windowTrackers,
    warnings: [],
    finestDetail: () => source.wantedOf(gpu)?.detail ?? 0,
    whyNoDevice: () => (gpu ? NO_DEVICE : NO_CONTEXT),
    checkCanBlock(method, instead) {
      throw new GpuTracerError(
        'ERR_UNSUPPORTED',
        `${method} cannot wait for the GPU, because WebGPU gives its results only through promises. Use ${instead}.`,
      );
    },
    close: () => session.close(),
  };
}
