// The source that times WebGL 1 and 2 with elapsed-time queries. It writes to the same readers as WebGPU's queries do.
//
//   watchWebgl();                  // once for each document or Worker
//   source.clients.add(client);    // from then on, the work of every context is traced

import { createSideTable } from '../../util/side-table';
import { beforeMethod } from '../../util/wrap-method';
import { timeHostCall } from '../webgpu/host-calls';
import {
  after,
  EVERY_OBJECT,
  forEachOf,
  intercept,
  oncePerClass,
  type WebGpuClasses,
} from '../webgpu/intercept';
import { source } from '../webgpu/queries/source';
import { tracingTime } from '../webgpu/tracing-time';
import { callOwn, GL, keepOriginals } from './api';
import { isWebglWanted } from './client';
import { wrapCommands } from './commands';
import { Context, endOpenSubmission } from './context';
import { hostCallsOf } from './host-call-list';
import { wrapPageQueries } from './page-queries';
import { pollQueues } from './queue';

/** A context that is older than the tracer may have been given these already. */
const DRAWING_EXTENSIONS = [
  'ANGLE_instanced_arrays',
  'WEBGL_multi_draw',
  'WEBGL_draw_instanced_base_vertex_base_instance',
  'WEBGL_multi_draw_instanced_base_vertex_base_instance',
];

/** These read a canvas, and so have the browser run its work and perhaps wait for it. */
const CANVAS_READERS = {
  HTMLCanvasElement: ['toDataURL', 'toBlob'],
  OffscreenCanvas: ['convertToBlob', 'transferToImageBitmap'],
  CanvasRenderingContext2D: ['drawImage'],
  OffscreenCanvasRenderingContext2D: ['drawImage'],
};

const classes = globalThis as unknown as WebGpuClasses;
const glPrototypes = new Set<object | undefined>();
/** By the context, and by each of its extensions. */
const known = createSideTable<Context>();
const listeners: ((canvas: object) => void)[] = [];

const isContext = (object: unknown): object is { canvas: EventTarget } =>
  typeof object === 'object' && object !== null && glPrototypes.has(Object.getPrototypeOf(object) as object);

const contexts = {
  get: (object: object): Context | undefined =>
    known.get(object) ?? (isWebglWanted() && isContext(object) ? adoptOlder(object) : undefined),
};

const wrapExtensionClassOf = oncePerClass((prototype) => {
  keepOriginals(prototype);
  wrapCommands(prototype, known);
  wrapPageQueries(prototype, known);
});

function watchExtension(context: Context, extension: object | null): object | null {
  if (!extension) return null;
  wrapExtensionClassOf(extension);
  known.set(extension, context);
  return extension;
}

let watchesCanvasReaders = false;

/** Most pages never use WebGL, so this waits for the first context. */
function watchCanvasReaders(): void {
  if (watchesCanvasReaders) return;
  watchesCanvasReaders = true;
  const readers = Object.entries(CANVAS_READERS).flatMap(([className, names]) =>
    names.map((name) => [classes[className]?.prototype, name] as const),
  );
  for (const [holder, name] of [...readers, [globalThis, 'createImageBitmap'] as const])
    beforeMethod(holder, name, ([read], self) => (known.get(self) ?? known.get(read)) && endOpenSubmission());
}

function adopt(gl: { canvas: EventTarget }): Context {
  const context: Context = new Context(gl, (name) =>
    watchExtension(context, callOwn(gl, 'getExtension', name)),
  );
  known.set(gl, context);
  known.set(gl.canvas, context);
  gl.canvas.addEventListener('webglcontextlost', () => context.noteLoss());
  watchCanvasReaders();
  return context;
}

function adoptOlder(gl: { canvas: EventTarget }): Context {
  const context = adopt(gl);
  for (const name of DRAWING_EXTENSIONS) watchExtension(context, callOwn(gl, 'getExtension', name));
  return context;
}

function wrapContextClass(prototype: object): void {
  glPrototypes.add(prototype);
  keepOriginals(prototype);
  for (const call of hostCallsOf(contexts.get))
    timeHostCall(prototype, call, source.hostSpans, source.windowTrackers);
  wrapCommands(prototype, contexts);
  wrapPageQueries(prototype, contexts);
  intercept(prototype, contexts, {
    getExtension: after((context, _, extension) => watchExtension(context, extension)),
    getParameter({ liveTimer: timer }, { original, self, args }) {
      const result = original.apply(self, args);
      return timer && args[0] === GL.GPU_DISJOINT ? timer.pageReadDisjoint(result) : result;
    },
    // A page may end as soon as it has seen its work finished.
    ...forEachOf(['clientWaitSync', 'getSyncParameter'], after(pollQueues)),
  });
}

/** Whether this document or Worker has WebGL at all. */
export const hasWebgl = (): boolean => classes.WebGLRenderingContext !== undefined;

/** `listener` gets the canvas of each new context, just before the page gets the context. */
export function watchWebgl(listener?: (canvas: object) => void): void {
  if (listener) listeners.push(listener);
  if (glPrototypes.size > 0 || !hasWebgl()) return;
  tracingTime.isCoarse = true;
  source.endOpenWork = endOpenSubmission;
  for (const each of [classes.WebGLRenderingContext, classes.WebGL2RenderingContext])
    if (each) wrapContextClass(each.prototype);
  for (const canvas of [classes.HTMLCanvasElement, classes.OffscreenCanvas])
    intercept(canvas?.prototype, EVERY_OBJECT, {
      getContext: after((_, __, gl, self) => {
        if (!isContext(gl) || known.get(gl)) return;
        adopt(gl);
        for (const each of listeners) each(self);
      }),
    });
}
