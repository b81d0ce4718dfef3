// The methods of WebGL whose calls become host spans, and what is recorded of each.

import { crc32OfText } from '../../format/crc32';
import { Action, Activity, ObjectKind } from '../../format/records';
import type { Labelled } from '../webgpu/api';
import type { HostCall, MadeCall } from '../webgpu/host-call-list';
import { host } from '../webgpu/queries/host';
import { source } from '../webgpu/queries/source';
import { idOf, mix } from '../webgpu/usage/object-ids';
import { MIN_COMPARED_BYTES } from '../webgpu/usage/upload-contents';
import { UseFields } from '../webgpu/usage/use-fields';
import { callOwn, GL, numberIn } from './api';
import { isWebglWanted } from './client';
import type { Context } from './context';
import { describeProgram, knownProgram } from './programs';
import { boundTo, setStorage } from './resources';
import { bytesOfSizedTexel, bytesOfTexel } from './texel-bytes';
import { comesFromHost, contentsOf, type Upload, UPLOADS } from './uploads';

export type GlCall = Omit<HostCall, 'className'>;
type ContextOf = (gl: object) => Context | undefined;

/** A call that the browser answers by itself may still see its coarse clock take one step. */
const LEAST_COMPILE_WAIT_NS = 150_000;

/** The first of these after a link waits for the compiler. */
const COMPILE_QUESTIONS = [
  'getShaderParameter',
  'getShaderInfoLog',
  'getProgramParameter',
  'getProgramInfoLog',
  'getActiveAttrib',
  'getActiveUniform',
  'getAttribLocation',
  'getUniformLocation',
  'getUniformBlockIndex',
];

/** Some of these calls ask the driver, and wait for all the commands before them. */
export const DRIVER_QUESTIONS = ['checkFramebufferStatus', 'getUniform', 'validateProgram'];

const OBJECTS = {
  Buffer: ObjectKind.Buffer,
  Texture: ObjectKind.Texture,
  Renderbuffer: ObjectKind.Renderbuffer,
};

/** The bytes of the small writes to buffers in this task. A page may make one for each draw, so they share a span. */
let smallBytes = 0;

function addSmallWrite(bytes: number): void {
  if (smallBytes === 0) {
    const nowNs = host.nowNs();
    void Promise.resolve().then(() => {
      const use = new UseFields(Action.Write, ObjectKind.Buffer);
      source.usage.addMoment('small writes to buffers', nowNs, smallBytes, use);
      smallBytes = 0;
    });
  }
  smallBytes += bytes;
}

function uploadCall(name: string, read: (args: unknown[]) => Upload): GlCall {
  const [givesStorage, isBuffer] = [!name.includes('Sub'), name.startsWith('buffer')];
  return {
    name,
    activity: (args) => (comesFromHost(read(args)) ? Activity.Upload : Activity.Allocate),
    skips(usage, gl, args) {
      const upload = isBuffer ? read(args) : undefined;
      if (!upload || upload.bytes >= MIN_COMPARED_BYTES || upload.bytes === 0) return false;
      if (givesStorage && usage.bytesOf(boundTo(gl, args[0])) !== upload.bytes) return false;
      if (comesFromHost(upload)) addSmallWrite(upload.bytes);
      return true;
    },
    bytes: ({ args }) => read(args).bytes,
    use(usage, { self: gl, args, callee }, bytes) {
      const upload = read(args);
      if (givesStorage) setStorage(gl, args[0], isBuffer ? 0 : numberIn(args[1]), bytes, upload.extent);
      if (!comesFromHost(upload)) return undefined;
      const [target, contents] = [boundTo(gl, args[0]) ?? gl, contentsOf(upload.data as object)];
      return usage.upload(target, contents, upload.offset, bytes, callee, upload.place);
    },
  };
}

/** `read` gives the levels, the sized format, the width, the height, and the number of layers or samples. */
function storageCall(name: string, read: (args: unknown[]) => unknown[]): GlCall {
  const sizeOf = ({ args }: MadeCall): number[] => read(args).map(numberIn);
  return {
    name,
    activity: Activity.Allocate,
    bytes(call) {
      const [levels, format, width, height, layers] = sizeOf(call);
      const target = call.args[0];
      let texels = 0;
      for (let level = 0; level < Math.min(levels, 32); level++) {
        const side = (size: number): number => Math.max(1, size >>> level);
        texels += side(width) * side(height) * (target === GL.TEXTURE_3D ? side(layers) : layers || 1);
      }
      return Math.ceil(texels * bytesOfSizedTexel(format)) * (target === GL.TEXTURE_CUBE_MAP ? 6 : 1);
    },
    use: (_, call, bytes) =>
      void setStorage(call.self, call.args[0], 0, bytes, sizeOf(call).slice(2, 4).join('x')),
  };
}

const resourceCalls = (contextOf: ContextOf): GlCall[] => [
  ...Object.entries(OBJECTS).flatMap(([noun, kind]): GlCall[] => [
    {
      name: `create${noun}`,
      activity: Activity.Allocate,
      use: (usage, { self, result, callee }) =>
        usage.create(kind, contextOf(self)!.memory, result as Labelled, 0, callee),
    },
    {
      name: `delete${noun}`,
      activity: Activity.Other,
      skips: (usage, _, [object]) => usage.bytesOf(object) === undefined,
      bytes: ({ args: [object] }, usage) => usage.bytesOf(object)!,
      use: (usage, { args: [object] }) => usage.destroy(object as object),
    },
  ]),
  ...Object.entries(UPLOADS).map(([name, read]) => uploadCall(name, read)),
  storageCall('texStorage2D', (args) => args.slice(1)),
  storageCall('texStorage3D', (args) => args.slice(1)),
  storageCall('renderbufferStorage', (args) => [1, ...args.slice(1)]),
  storageCall('renderbufferStorageMultisample', ([, samples, ...size]) => [1, ...size, samples]),
];

const programOf: GlCall['pipeline'] = ({ args: [linked] }) => knownProgram(linked);

const BUILDING_CALLS: GlCall[] = [
  {
    name: 'compileShader',
    activity: Activity.Compile,
    use(usage, { self: gl, args: [shader], callee }) {
      const content = mix(idOf(gl), crc32OfText(callOwn(gl, 'getShaderSource', shader)));
      return usage.build(ObjectKind.Module, undefined, content, callee);
    },
  },
  {
    name: 'linkProgram',
    activity: Activity.Compile,
    use(usage, { self: gl, args: [linked], callee }) {
      const program = describeProgram(gl, linked as object);
      const { text } = source.definitions.nameOfPipeline(program, source.wantedOf(0)!.shaders)!;
      return usage.build(ObjectKind.Pipeline, text, mix(idOf(gl), program.content), callee);
    },
    pipeline: programOf,
  },
];

const question = (name: string, activity: Activity, leastNs: number): GlCall => ({
  name,
  activity,
  leastNs,
  use: (usage, { callee }) => usage.labelled(Action.Ask, name, callee),
});

const WAITING_CALLS: GlCall[] = [
  {
    name: 'readPixels',
    activity: Activity.Readback,
    // With an offset it only copies to a buffer.
    skips: (_, __, args) => typeof args[6] === 'number',
    bytes: ({ args: [, , width, height, format, type] }) =>
      numberIn(width) * numberIn(height) * bytesOfTexel(format, type),
    use: (usage, { callee }) => usage.labelled(Action.Read, 'readPixels', callee),
  },
  {
    name: 'getBufferSubData',
    activity: Activity.Readback,
    bytes: ({ args }) => UPLOADS.bufferSubData(args).bytes,
    use: (usage, { callee }) => usage.labelled(Action.Read, 'getBufferSubData', callee),
  },
  ...['getError', 'finish'].map((name): GlCall => ({
    name,
    activity: Activity.Wait,
    use: (usage, { callee }) => usage.labelled(Action.Wait, name, callee),
  })),
];

const QUESTIONS: GlCall[] = [
  ...COMPILE_QUESTIONS.map((name) => ({
    ...question(name, Activity.Compile, LEAST_COMPILE_WAIT_NS),
    pipeline: programOf,
  })),
  ...['getParameter', ...DRIVER_QUESTIONS].map((name) => question(name, Activity.Wait, 1)),
];

/** Any call but a question puts its context into the trace. */
export function hostCallsOf(contextOf: ContextOf): GlCall[] {
  const whileWanted = (call: GlCall, starts: boolean): GlCall => ({
    ...call,
    skips(usage, gl, args) {
      const context = isWebglWanted() ? contextOf(gl) : undefined;
      if (starts) context?.start();
      return !context || (call.skips?.(usage, gl, args) ?? false);
    },
  });
  return [
    ...[...resourceCalls(contextOf), ...BUILDING_CALLS].map((call) => whileWanted(call, true)),
    ...[...WAITING_CALLS, ...QUESTIONS].map((call) => whileWanted(call, false)),
  ];
}
