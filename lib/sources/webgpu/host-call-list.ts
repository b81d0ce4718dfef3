// The methods of WebGPU whose calls become host spans, and what is recorded of each.

import { Action, Activity, ObjectKind } from '../../format/records';
import type { Callee } from '../../util/capture-stack';
import type { GpuBuffer, Labelled } from './api';
import { bytesOfTexture, type Texture } from './usage/texture-bytes';
import type { Usage } from './usage/usage';
import type { UseFields } from './usage/use-fields';

/** A call that has not thrown. If it is async, its `result` is a promise. */
export interface MadeCall {
  readonly args: unknown[];
  readonly self: object;
  readonly result: unknown;
  readonly callee: Callee;
}

export interface HostCall {
  readonly className: string;
  readonly name: string;
  readonly activity: Activity | ((args: unknown[]) => Activity);
  /** Whether a call is passed on without a span. */
  readonly skips?: (usage: Usage, self: object, args: unknown[]) => boolean;
  /** A call that takes less time than this gets no span. */
  readonly leastNs?: number;
  /** How many bytes it moves, allocates or frees. */
  readonly bytes?: (call: MadeCall, usage: Usage) => number;
  readonly use: (usage: Usage, call: MadeCall, bytes: number) => UseFields | undefined;
  readonly isAsync?: boolean;
  readonly givesPipeline?: boolean;
  /** The pipeline that it compiles or waits for, if that is not its result. */
  readonly pipeline?: (call: MadeCall) => object | undefined;
}

const MAP_MODE_WRITE = 2;

/** Only plain numbers are read, because converting anything else again could run the program's code. */
const numberOr = (value: unknown, usual: number): number =>
  typeof value === 'number' ? value : value === undefined ? usual : NaN;

const sizeOf = (buffer: unknown): number => (buffer as { size: number }).size;
const elementBytesOf = (source: unknown): number => (source as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;

function writtenToBuffer({ args: [, , source, offset, size] }: MadeCall): number {
  const unit = elementBytesOf(source);
  return unit * numberOr(size, (source as ArrayBuffer).byteLength / unit - numberOr(offset, 0));
}

/** The part of the data that the rows of the copy span, with their padding. */
function writtenToTexture({ args: [, source, layout, extent] }: MadeCall): number {
  const { offset, bytesPerRow, rowsPerImage } = layout as Record<string, unknown>;
  const size = extent as Record<string, unknown>;
  const [height, depth] = Array.isArray(size)
    ? (size as unknown[]).slice(1)
    : [size.height, size.depthOrArrayLayers];
  const rows = numberOr(rowsPerImage, numberOr(height, 1)) * (numberOr(depth, 1) - 1) + numberOr(height, 1);
  return Math.min(
    (source as ArrayBuffer).byteLength - numberOr(offset, 0),
    numberOr(bytesPerRow, Infinity) * rows,
  );
}

const QUEUE_CALLS: HostCall[] = [
  {
    className: 'GPUQueue',
    name: 'writeBuffer',
    activity: Activity.Upload,
    bytes: writtenToBuffer,
    use: (usage, { args: [buffer, , source, offset], callee }, bytes) =>
      usage.upload(buffer, source, elementBytesOf(source) * numberOr(offset, 0), bytes, callee),
  },
  {
    className: 'GPUQueue',
    name: 'writeTexture',
    activity: Activity.Upload,
    bytes: writtenToTexture,
    use(usage, { args: [target, source, layout], callee }, bytes) {
      const offset = numberOr((layout as { offset?: unknown }).offset, 0);
      return usage.upload((target as { texture: unknown }).texture, source, offset, bytes, callee);
    },
  },
  {
    className: 'GPUQueue',
    name: 'onSubmittedWorkDone',
    activity: Activity.Wait,
    use: (usage, { callee }) => usage.waitForQueue(callee),
    isAsync: true,
  },
];

const RESOURCE_CALLS: HostCall[] = [
  {
    className: 'GPUDevice',
    name: 'createBuffer',
    activity: Activity.Allocate,
    bytes: ({ result }) => sizeOf(result),
    use(usage, { self, result, callee }, bytes) {
      if ((result as GpuBuffer).mapState === 'mapped') usage.firstMappings.set(result as object, true);
      return usage.create(ObjectKind.Buffer, self, result as Labelled, bytes, callee);
    },
  },
  {
    className: 'GPUDevice',
    name: 'createTexture',
    activity: Activity.Allocate,
    bytes: ({ result }) => bytesOfTexture(result as Texture),
    use: (usage, { self, result, callee }, bytes) =>
      usage.create(ObjectKind.Texture, self, result as Labelled, bytes, callee),
  },
  {
    className: 'GPUBuffer',
    name: 'mapAsync',
    activity: ([mode]) => (mode === MAP_MODE_WRITE ? Activity.Upload : Activity.Readback),
    bytes: ({ args: [, offset, size], self }) => numberOr(size, sizeOf(self) - numberOr(offset, 0)),
    use: (usage, { args: [mode], self, callee }) =>
      usage.access(mode === MAP_MODE_WRITE ? Action.Write : Action.Read, self, callee),
    isAsync: true,
  },
  // What a program writes into a buffer that is mapped at its creation is uploaded by the call that ends that mapping.
  {
    className: 'GPUBuffer',
    name: 'unmap',
    activity: Activity.Upload,
    skips(usage, self) {
      const isFirst = usage.firstMappings.get(self);
      if (isFirst) usage.firstMappings.set(self, undefined);
      return !isFirst;
    },
    bytes: ({ self }) => sizeOf(self),
    use: (usage, { self, callee }) => usage.access(Action.Write, self, callee),
  },
  ...['GPUBuffer', 'GPUTexture'].map((className): HostCall => ({
    className,
    name: 'destroy',
    activity: Activity.Other,
    skips: (usage, self) => usage.bytesOf(self) === undefined,
    bytes: ({ self }, usage) => usage.bytesOf(self)!,
    use: (usage, { self }) => usage.destroy(self),
  })),
];

const BUILDING_CALLS: HostCall[] = [
  {
    className: 'GPUDevice',
    name: 'createShaderModule',
    activity: Activity.Compile,
    use: (usage, { args, self, result, callee }) =>
      usage.buildModule(self, args[0], result as object, callee),
  },
  ...['createComputePipeline', 'createRenderPipeline'].flatMap((name) =>
    [false, true].map((isAsync): HostCall => ({
      className: 'GPUDevice',
      name: isAsync ? `${name}Async` : name,
      activity: Activity.Compile,
      use: (usage, { args, callee }) => usage.buildPipeline(args[0], callee),
      givesPipeline: true,
      isAsync,
    })),
  ),
  {
    className: 'GPUDevice',
    name: 'createBindGroup',
    activity: Activity.Other,
    skips: (usage) => usage.skipsBindGroup(),
    use: (usage, { args, callee }) => usage.buildBindGroup(args[0], callee),
  },
  {
    className: 'GPURenderPassEncoder',
    name: 'end',
    activity: Activity.Other,
    use: (usage, { self, callee }) => usage.endRenderPass(self as Labelled, callee),
  },
];

export const HOST_CALLS: readonly HostCall[] = [...QUEUE_CALLS, ...RESOURCE_CALLS, ...BUILDING_CALLS];
