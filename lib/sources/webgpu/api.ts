// The part of WebGPU that the tracer calls or wraps.

export const MAP_READ = 0x1;
export const MAP_WRITE = 0x2;
export const COPY_SRC = 0x4;
export const COPY_DST = 0x8;
export const UNIFORM = 0x40;
export const STORAGE = 0x80;
export const QUERY_RESOLVE = 0x200;

export const COMPUTE_STAGE = 0x4;

export const TIMESTAMP_QUERY = 'timestamp-query';
/** Dawn's feature that allows a timestamp between the commands of a pass. */
export const INSIDE_PASSES = 'chromium-experimental-timestamp-query-inside-passes';
export const TIMESTAMP_BYTES = 8;

/** The label of each object that the tracer creates, as error messages and debuggers show it. */
export const OWN_LABEL = 'gpu-tracer';

/** The methods of a render pass or a render bundle that draw. */
export const DRAWS = [
  'draw',
  'drawIndexed',
  'drawIndirect',
  'drawIndexedIndirect',
  'multiDrawIndirect',
  'multiDrawIndexedIndirect',
];

export interface Labelled {
  readonly label: string;
}

export interface AdapterInfo {
  vendor?: string;
  architecture?: string;
  device?: string;
  description?: string;
  isFallbackAdapter?: boolean;
}

/** Browsers leave out all but the vendor and the architecture. */
export function nameOfAdapter({ description, vendor, architecture }: AdapterInfo): string {
  return description || [vendor, architecture].filter(Boolean).join(' ') || 'WebGPU adapter';
}

export interface Features extends Iterable<string> {
  has(name: string): boolean;
}

export interface Adapter {
  readonly features: Features;
  readonly info?: AdapterInfo;
}

export interface Gpu {
  requestAdapter(): Promise<Adapter | null>;
}

export interface GpuBuffer {
  readonly size: number;
  readonly usage: number;
  readonly mapState: string;
  mapAsync(mode: number): Promise<void>;
  getMappedRange(): ArrayBuffer;
  unmap(): void;
}

export interface TimestampWrites {
  querySet: object;
  beginningOfPassWriteIndex?: number;
  endOfPassWriteIndex?: number;
}

export interface PassDescriptor {
  label?: string;
  timestampWrites?: TimestampWrites | null;
}

interface Attachment {
  view: object;
  resolveTarget?: object;
}

export interface RenderPassDescriptor {
  colorAttachments: (Attachment | null)[];
  depthStencilAttachment?: Attachment;
}

export interface Pass extends Labelled {
  setPipeline(pipeline: object): void;
  setBindGroup(...args: unknown[]): void;
  setImmediates(offset: number, data: Uint8Array): void;
  pushDebugGroup(label: string): void;
  popDebugGroup(): void;
  dispatchWorkgroups(count: number): void;
  writeTimestamp(set: object, query: number): void;
  end(): void;
}

export interface Encoder extends Labelled {
  beginComputePass(descriptor?: PassDescriptor): Pass;
  resolveQuerySet(set: object, first: number, count: number, to: GpuBuffer, offset: number): void;
  copyBufferToBuffer(
    from: GpuBuffer,
    fromOffset: number,
    to: GpuBuffer,
    toOffset: number,
    size: number,
  ): void;
  finish(): object;
}

export interface Device {
  readonly features: Features;
  readonly queue: Labelled & { submit(buffers: object[]): void; onSubmittedWorkDone(): Promise<unknown> };
  createBuffer(descriptor: { label: string; size: number; usage: number }): GpuBuffer;
  createQuerySet(descriptor: { label: string; type: 'timestamp'; count: number }): object;
  createShaderModule(descriptor: { label?: string; code: string }): object;
  createComputePipeline(descriptor: object): { getBindGroupLayout(index: number): object };
  createBindGroup(descriptor: object): object;
  createCommandEncoder(descriptor: Labelled): Encoder;
  pushErrorScope(filter: string): void;
  popErrorScope(): Promise<{ message: string } | null | undefined>;
}
