// Wraps the methods that give the GPU work, and those that say what the next such will work on. A page may make little but
// such calls, so they take a shorter way than intercept() has.

import type { Callee } from '../../util/capture-stack';
import { wrapMethod } from '../../util/wrap-method';
import type { States } from '../webgpu/intercept';
import { tracingTime } from '../webgpu/tracing-time';
import { callOwn, GL, numberIn } from './api';
import { busyContextOf, type Context, endOpenSubmission } from './context';
import { DRIVER_QUESTIONS } from './host-call-list';
import { noteAttachment } from './resources';
import { comesFromHost, UPLOADS } from './uploads';

/** It is called before the method. If it returns true, the query that runs ends after the method. */
type Note = (context: Context, args: unknown[], callee: Callee) => boolean | void;

const each = (names: readonly string[], noteOf: (name: string) => Note): [string, Note][] =>
  names.map((name) => [name, noteOf(name)]);

const PLAIN_DRAWS = ['drawArrays', 'drawElements', 'drawRangeElements'];
const BATCHED_DRAWS = ['Arrays', 'Elements'].flatMap((what) => {
  const bases = what === 'Arrays' ? 'BaseInstance' : 'BaseVertexBaseInstance';
  return [
    ...['Instanced', 'InstancedANGLE', `Instanced${bases}WEBGL`].map((form) => `draw${what}${form}`),
    ...['', 'Instanced', `Instanced${bases}`].map((form) => `multiDraw${what}${form}WEBGL`),
  ];
});

const CLEARS = ['clear', 'clearBufferfv', 'clearBufferiv', 'clearBufferuiv', 'clearBufferfi'];
const COPIES = [
  'blitFramebuffer',
  'copyBufferSubData',
  'copyTexImage2D',
  'copyTexSubImage2D',
  'copyTexSubImage3D',
  'generateMipmap',
];

const upload =
  (name: string): Note =>
  (context, args, callee) => {
    if (name.startsWith('buffer')) {
      if (args[0] === GL.ARRAY_BUFFER || args[0] === GL.ELEMENT_ARRAY_BUFFER) context.repeats.uploads++;
      return false;
    }
    const read = UPLOADS[name](args);
    // Reading another canvas waits for the work of that one's context.
    if ((read.data as { getContext?: unknown } | null)?.getContext) context.beforeQuestion();
    if (read.data === null || read.data === undefined) return false;
    return context.addCopy(name, comesFromHost(read) ? Math.round(read.bytes) : 0, callee);
  };

const attach =
  (name: string): Note =>
  (context, args) => {
    if (args[0] === GL.READ_FRAMEBUFFER) return;
    const framebuffer = callOwn<object | null>(context.gl, 'getParameter', GL.FRAMEBUFFER_BINDING);
    context.noteNewAttachment(framebuffer);
    noteAttachment(framebuffer, args[name === 'framebufferTextureLayer' ? 2 : 3]);
  };

const NOTES: [string, Note][] = [
  ...each(BATCHED_DRAWS, () => (context, _, callee) => context.addDraw(undefined, callee)),
  ...each(CLEARS, (name) => (context, _, callee) => context.addClear(name, callee)),
  ...each(COPIES, (name) => (context, _, callee) => context.addCopy(name, 0, callee)),
  ...each(Object.keys(UPLOADS), upload),

  ['useProgram', (context, args) => context.noteProgram(args[0] ?? null)],
  ['linkProgram', (context) => context.noteProgram()],
  ...each(
    ['bindFramebuffer', 'deleteFramebuffer'],
    () => (context) => void (context.mayHaveNewTarget = true),
  ),
  ...each(['framebufferTexture2D', 'framebufferTextureLayer', 'framebufferRenderbuffer'], attach),
  ['bindTexture', ({ repeats }, args) => void (repeats.texture = objectIn(args[1]))],
  ...each(['bindVertexArray', 'bindVertexArrayOES'], () => ({ repeats }, args) => {
    repeats.vertexArray = objectIn(args[0]);
  }),
  [
    'bindBuffer',
    ({ repeats }, args) => {
      if (args[0] === GL.ARRAY_BUFFER) repeats.vertices = objectIn(args[1]);
      else if (args[0] === GL.ELEMENT_ARRAY_BUFFER) repeats.indices = objectIn(args[1]);
    },
  ],
  ['vertexAttribPointer', ({ repeats }, args) => void (repeats.offset = numberIn(args[5]))],

  // The GPU runs dry in each of these, and no query may count that time.
  [
    'readPixels',
    (context, args, callee) =>
      typeof args[6] === 'number' ? context.addCopy('readPixels', 0, callee) : endOpenSubmission(),
  ],
  ...each(['getBufferSubData', 'finish'], () => endOpenSubmission),
  ...each(['compileShader', 'linkProgram', 'flush', 'fenceSync'], () => (context) => context.interrupt()),
  ...each(['getError', ...DRIVER_QUESTIONS], () => (context) => context.beforeQuestion()),
];

/** The browser refuses anything else with an error of its own. */
function objectIn(value: unknown): object | null {
  return typeof value === 'object' ? value : null;
}

/** Takes the class of a context or of an extension, and wraps those of the methods that it has. */
export function wrapCommands(prototype: object, contexts: States<Context>): void {
  // These have a wrapper of their own, so that V8 sees only one note at its call, and can inline that.
  for (const name of PLAIN_DRAWS) {
    wrapMethod(
      prototype,
      name,
      (original) =>
        function callee(...args) {
          tracingTime.calls++;
          const context = busyContextOf(this) ?? contexts.get(this);
          const endsQuery = context?.addDraw(args, callee);
          original.apply(this, args);
          if (endsQuery) context!.interrupt();
        },
    );
  }
  for (const [name, note] of NOTES) {
    wrapMethod(
      prototype,
      name,
      (original) =>
        function callee(...args) {
          tracingTime.calls++;
          const context = busyContextOf(this) ?? contexts.get(this);
          const endsQuery = context && note(context, args, callee);
          const result = original.apply(this, args);
          if (endsQuery) context.interrupt();
          return result;
        },
    );
  }
}
