// Wraps WebGPU's encoders, so that the layer learns each piece of work's labels, window, layer and stack. Every
// wrapper passes its call on unchanged, and adds only markers.

import { createSideTable } from '../../../util/side-table';
import type { Method } from '../../../util/wrap-method';
import { DRAWS, type Labelled } from '../api';
import { BARRIER, DISPATCH, DRAW } from '../details';
import { after, EVERY_OBJECT, forEachOf, intercept, type WebGpuClasses } from '../intercept';
import { watchPipelinesOf } from '../pipelines';
import { isTakenOverByOthers, requests } from '../requests';
import { StackTable } from '../stacks';
import { hasOwner } from '../window-marker';
import { submitInWindows } from '../window-tracker';
import { layerUsages } from './calls';
import { EncoderMarks, type Numbering, Told } from './encoder-marks';
import { type MarkerNumbers, NO_PIPELINE } from './markers';
import { PipelineMarkers } from './pipeline-markers';

const ENCODER = 'GPUCommandEncoder';
const COMPUTE_PASS = 'GPUComputePassEncoder';
const RENDER_PASS = 'GPURenderPassEncoder';
const BUNDLE = 'GPURenderBundleEncoder';

const COPIES = [
  'copyBufferToBuffer',
  'copyBufferToTexture',
  'copyTextureToBuffer',
  'copyTextureToTexture',
  'clearBuffer',
  'resolveQuerySet',
];

/** Past this many, the cache of labels starts again, in case the program makes up a new label each time. */
const MAX_CACHED_LABELS = 4096;

function createNumbering(numbers: MarkerNumbers): Numbering {
  const labels = new Map<string, number>();
  return {
    label(text) {
      if (labels.size === MAX_CACHED_LABELS) labels.clear();
      let name = labels.get(text);
      if (name === undefined) labels.set(text, (name = numbers.internLabel(text)));
      return name;
    },
    stacks: new StackTable(numbers),
  };
}

interface Steps {
  /** `callee` is the wrapper, which the program called. */
  before?(marks: EncoderMarks, callee: Method): void;
  after?(marks: EncoderMarks, result: object, args: unknown[]): void;
}

export function wrapEncoders(classes: WebGpuClasses, numbers: MarkerNumbers): void {
  const inserts = new Map(
    [ENCODER, COMPUTE_PASS, RENDER_PASS, BUNDLE].map((name) => [
      name,
      Reflect.get(classes[name]?.prototype ?? {}, 'insertDebugMarker') as Method,
    ]),
  );
  if (![...inserts.values()].every(Boolean)) return;
  const numbering = createNumbering(numbers);
  const pipelines = new PipelineMarkers(classes, numbers);
  const usage = layerUsages.get(classes);
  // Dawn's objects live until a full garbage collection, so each entry is removed as soon as its encoder has ended.
  const known = createSideTable<EncoderMarks>();
  const windowsOfBuffers = createSideTable<string[]>();

  function track(className: string, encoder: object, told: Told, parent?: EncoderMarks): EncoderMarks {
    const timesWork = told.detail >= (className === RENDER_PASS || className === BUNDLE ? DRAW : DISPATCH);
    const marks = new EncoderMarks(encoder, inserts.get(className)!, numbering, told, timesWork, parent);
    known.set(encoder, marks);
    return marks;
  }

  /** An encoder that takes no commands is left alone, so that the program's mistake gives only its own error. */
  const writable = {
    get(encoder: object) {
      const marks = known.get(encoder);
      return marks?.writable ? marks : undefined;
    },
  };

  /** Most work needs no marker, because nothing has changed since the work before it. */
  const outdated = {
    get(encoder: object) {
      const marks = known.get(encoder);
      return marks?.writable && !marks.isUpToDate ? marks : undefined;
    },
  };

  function wrap(
    className: string,
    names: readonly string[],
    { before, after }: Steps,
    states = writable,
  ): void {
    const handlers = forEachOf<EncoderMarks>(names, (marks, { original, self, args, callee }) => {
      before?.(marks, callee);
      const result = original.apply(self, args);
      after?.(marks, result as object, args);
      return result;
    });
    intercept(classes[className]?.prototype, states, handlers);
  }

  function beforeWork(marks: EncoderMarks, callee: Method): void {
    marks.markWindows();
    marks.markLayer();
    marks.markStack(callee);
    marks.noteMarkedWork();
  }

  function beforeLabelledWork(marks: EncoderMarks, callee: Method): void {
    marks.beginOwnLabel();
    beforeWork(marks, callee);
  }

  function beforeDispatch(marks: EncoderMarks, callee: Method): void {
    if (marks.newPipeline) usage!.noteLaunch(marks.newPipeline, callee);
    marks.newPipeline = undefined;
    beforeLabelledWork(marks, callee);
  }

  function beginPass(className: string, encoder: EncoderMarks, pass: object): EncoderMarks {
    encoder.open = false;
    return track(className, pass, encoder.told, encoder);
  }

  const markedDevices = {
    get: (device: object) =>
      requests.unmarked.has(device) || isTakenOverByOthers(classes) ? undefined : device,
  };
  const trackNew = (className: string) =>
    after((_, __, encoder) => track(className, encoder, new Told(numbers.finestDetail())));
  if (classes.GPUDevice) watchPipelinesOf(Object.create(classes.GPUDevice.prototype) as object);
  intercept(classes.GPUDevice?.prototype, markedDevices, {
    createCommandEncoder: trackNew(ENCODER),
    createRenderBundleEncoder: trackNew(BUNDLE),
  });
  wrap(ENCODER, COPIES, { before: beforeLabelledWork, after: (marks) => marks.clearStack() });
  wrap(ENCODER, ['beginComputePass'], {
    before(marks) {
      marks.beginOwnLabel();
      marks.endLayer();
      marks.markWindows();
    },
    after: (marks, pass) => beginPass(COMPUTE_PASS, marks, pass),
  });
  wrap(ENCODER, ['beginRenderPass'], {
    before(marks, callee) {
      marks.beginOwnLabel();
      marks.endLayer();
      marks.markWindows();
      marks.markStack(callee);
    },
    after: (marks, pass) => beginPass(RENDER_PASS, marks, pass),
  });
  // A pass may still be open, which is an error. It must get no marker afterwards either.
  intercept(classes[ENCODER]?.prototype, known, {
    finish(marks, { original, self, args }) {
      if (marks.writable) {
        marks.endWindows();
        marks.end();
      }
      marks.told.finished = true;
      known.set(self, undefined);
      const buffer = original.apply(self, args) as object;
      if (marks.told.allWindows[0]) windowsOfBuffers.set(buffer, marks.told.allWindows);
      return buffer;
    },
  });
  intercept(classes.GPUQueue?.prototype, EVERY_OBJECT, {
    submit(_, { original, self, args }) {
      if (requests.trackers.length === 0) return original.apply(self, args);
      const [buffers] = args;
      const isAllOwned = (): boolean =>
        Array.isArray(buffers) &&
        buffers.length > 0 &&
        buffers.every((buffer: object) => windowsOfBuffers.get(buffer)?.every(hasOwner));
      return submitInWindows(requests.trackers, isAllOwned, () => original.apply(self, args));
    },
  });
  for (const className of [ENCODER, COMPUTE_PASS, RENDER_PASS]) {
    wrap(className, ['pushDebugGroup', 'popDebugGroup'], {
      before(marks) {
        if (className !== RENDER_PASS) marks.beginOwnLabel();
        marks.endLayer();
      },
    });
  }

  wrap(COMPUTE_PASS, ['dispatchWorkgroups'], { before: beforeDispatch }, outdated);
  wrap(COMPUTE_PASS, ['dispatchWorkgroupsIndirect'], {
    before(marks, callee) {
      beforeDispatch(marks, callee);
      marks.markIndirect();
    },
  });
  wrap(RENDER_PASS, DRAWS, { before: beforeWork }, outdated);
  wrap(RENDER_PASS, ['executeBundles'], {
    before(marks, callee) {
      beforeWork(marks, callee);
      marks.clearStack();
      marks.markPipeline(NO_PIPELINE);
    },
  });
  for (const className of [COMPUTE_PASS, RENDER_PASS]) {
    wrap(className, ['end'], {
      before(marks) {
        if (className === RENDER_PASS) marks.namePass();
        else marks.beginOwnLabel();
        marks.end();
        marks.parent!.open = true;
        known.set(marks.encoder, undefined);
      },
    });
  }
  for (const className of [COMPUTE_PASS, RENDER_PASS, BUNDLE]) {
    wrap(className, ['setPipeline'], {
      after(marks, _, [pipeline]) {
        if (marks.told.detail >= BARRIER) marks.markPipeline(pipelines.markerOf(pipeline as object));
        if (className === COMPUTE_PASS && usage)
          marks.newPipeline = usage.hasLaunched(pipeline as object) ? undefined : (pipeline as Labelled);
      },
    });
  }

  // A bundle's work belongs to the window and the layer in which it is executed.
  wrap(BUNDLE, DRAWS, { before: (marks, callee) => marks.markStack(callee) });
  wrap(BUNDLE, ['finish'], { before: (marks) => marks.end() });
}
