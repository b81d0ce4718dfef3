// A capture is one dispatch of a compute kernel, with all that is needed to run it again. It is a folder:
//
//   capture.json    a Capture
//   kernel.wgsl     a copy of the code, for the user to edit
//   0.before.bin    resource 0 as the dispatch found it
//   0.after.bin     as the dispatch left it, if that differs

import type { KernelCode } from '../wgsl/kernel';

/** A release that changes the meaning of a field raises it, and still reads older versions. */
export const CAPTURE_VERSION = 1;

/** The most that the buffers and textures of one dispatch may hold. */
export const MAX_CAPTURE_BYTES = 2 ** 30;

export const MANIFEST_FILE = 'capture.json';
export const WGSL_FILE = 'kernel.wgsl';

export type Moment = 'before' | 'after';

export const fileOf = (resource: number, moment: Moment): string => `${resource}.${moment}.bin`;

interface Stored {
  readonly bytes: number;
  /** It is bound so that a kernel may be able to write it. */
  readonly isStorage: boolean;
  /** The dispatch changed it. */
  readonly changed?: boolean;
}

/** The range of a buffer that was bound. */
export interface BufferResource extends Stored {
  readonly kind: 'buffer';
}

/** The levels and layers of a texture that a view showed. texture-layout.ts says where they are in the file. */
export interface TextureResource extends Stored {
  readonly kind: 'texture';
  readonly format: GPUTextureFormat;
  readonly viewDimension: GPUTextureViewDimension;
  readonly size: readonly [number, number, number];
  readonly levels: number;
}

export interface SamplerResource {
  readonly kind: 'sampler';
  readonly descriptor: GPUSamplerDescriptor;
}

export type Resource = BufferResource | TextureResource | SamplerResource;

export type BindingLayout = Omit<GPUBindGroupLayoutEntry, 'binding' | 'visibility'>;

export interface Binding {
  readonly group: number;
  readonly binding: number;
  /** An index into the capture's resources. */
  readonly resource: number;
  /** Missing if the pipeline had the layout "auto". */
  readonly layout?: BindingLayout;
}

/** The device that ran the dispatch. */
export interface Origin {
  /** The product and version of the browser. It is missing for any other program. */
  readonly browser?: string;
  /** Those of the flags for the `webgpu` package's create() that choose a GPU or change a shader. */
  readonly dawnFlags: readonly string[];
  readonly adapter: string;
  readonly adapterOptions: GPURequestAdapterOptions;
  readonly features: readonly string[];
  readonly limits: Readonly<Record<string, number>>;
}

export interface Capture extends KernelCode {
  readonly version: number;
  readonly name: string;
  readonly identity: string;
  /** The bytes that setImmediates() gave. */
  readonly immediates: readonly number[];
  readonly bindings: readonly Binding[];
  readonly resources: readonly Resource[];
  readonly origin: Origin;
  /** It is dispatch `number` of the `all` that had its name. `alike` of those had its code and sizes. */
  readonly dispatch: { readonly number: number; readonly alike: number; readonly all: number };
}

/** The other flags name files. */
export const isKeptDawnFlag = (flag: unknown): boolean =>
  typeof flag === 'string' && /^(backend|adapter|(en|dis)able-dawn-features)=/.test(flag);

/** The name and the size of each file of data. */
export function dataFilesOf({ resources }: Pick<Capture, 'resources'>): [name: string, bytes: number][] {
  return resources.flatMap((resource, index) => {
    if (resource.kind === 'sampler') return [];
    const moments: Moment[] = resource.changed ? ['before', 'after'] : ['before'];
    return moments.map((moment): [string, number] => [fileOf(index, moment), resource.bytes]);
  });
}

/** Every file of data is a whole number of words. */
export const wordsOf = ({ buffer, byteOffset, length }: Uint8Array): Uint32Array =>
  new Uint32Array(buffer, byteOffset, length / 4);

export function isEqual(a: Uint32Array, b: Uint32Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
