// The registry of WebGPU's pipelines. It gives each its kernel and its name from its labels and its WGSL, so that both are
// the same whichever source times it.
//
//   watchPipelinesOf(device);                         // before the program creates them
//   nameOf(kernelOf(pipeline), pipeline.label);

import { crc32OfText } from '../../format/crc32';
import { BABYLON_PIPELINE, babylonShaderName } from '../../libraries/babylon';
import type { Labelled } from './api';
import { after, EVERY_OBJECT, forEachOf, intercept, oncePerClass } from './intercept';
import { workgroupSizeOf } from './workgroup-size';

export interface WgslKernel {
  /** A hash of its WGSL, its entry functions and its constants. Stored traces have it, so it must stay as it is. */
  readonly identity: string;
  /** The name of its pipelines that have no label. */
  readonly defaultName: string;
  /** The entry function of each stage. It is empty where it was not found. */
  readonly functions: readonly string[];
  /** Those of `functions` that say something, as one text. */
  readonly entryPoint: string;
  readonly workgroupSize: string;
  readonly wgsl: string;
  /** A program of WebGL's has this in place of WGSL. */
  readonly glsl?: string;
}

interface Stage {
  /** The attribute that marks its entry function. */
  readonly attribute: string;
  /** Undefined if its module is older than the wrappers. */
  readonly code: string | undefined;
  readonly moduleLabel: string;
  readonly entryPoint: string | undefined;
  readonly constants: Record<string, number>;
}

type Descriptor = Partial<Record<string, Partial<Stage> & { module?: Labelled }>>;

const STAGES = ['compute', 'vertex', 'fragment'];
/** Names that say nothing, because compilers give them to every shader. */
const GENERIC_NAME = /^(main|_start|)$/;
/** TensorFlow.js, whose entry function is `_start`, labels a kernel with the name of a class, which a minifier shortens. */
const MINIFIED_NAME = /^[\w$]{1,2}$/;
const COMMENT = /\/\/.*|\/\*[^]*?(\*\/|$)/g;

const codes = new WeakMap<object, string>();
/** A pipeline's stages are replaced by its kernel when it is first used. */
const pipelines = new WeakMap<object, Stage[] | WgslKernel>();

function stagesOf(descriptor: unknown): Stage[] {
  return STAGES.flatMap((attribute) => {
    const { module, entryPoint, constants } = (descriptor as Descriptor | undefined)?.[attribute] ?? {};
    if (!module) return [];
    return {
      attribute,
      code: codes.get(module),
      moduleLabel: module.label,
      entryPoint,
      constants: { ...constants },
    };
  });
}

/** From now on, the pipelines of all the devices of this object's class are registered. */
export const watchPipelinesOf = oncePerClass((prototype) =>
  intercept(prototype, EVERY_OBJECT, {
    createShaderModule: after((_, [descriptor], module) =>
      codes.set(module, String((descriptor as { code: unknown }).code)),
    ),
    ...forEachOf(
      ['createComputePipeline', 'createRenderPipeline'],
      after((_, [descriptor], pipeline) => pipelines.set(pipeline, stagesOf(descriptor))),
    ),
    // The promise is a derived one, because a handler on the original would hide a rejection that nobody handles.
    ...forEachOf(
      ['createComputePipelineAsync', 'createRenderPipelineAsync'],
      (_, { original, self, args }) => {
        const promise = original.apply(self, args) as Promise<object>;
        const stages = stagesOf(args[0]);
        return promise.then((pipeline) => (pipelines.set(pipeline, stages), pipeline));
      },
    ),
  }),
);

/** The name and the workgroup size of a stage's entry function. */
function findEntry(
  code: string,
  { attribute, entryPoint, constants }: Stage,
): { name: string; workgroupSize: string } {
  const plain = code.replace(COMMENT, ' ');
  // A function's attributes and name lie together between two of these signs.
  for (const head of plain.split(/[{};]/)) {
    const name = head.includes(`@${attribute}`) && /\bfn\s+([^\s(]+)/.exec(head)?.[1];
    if (!name || (entryPoint !== undefined && name !== entryPoint)) continue;
    return { name, workgroupSize: workgroupSizeOf(head, plain, constants) };
  }
  return { name: entryPoint ?? '', workgroupSize: '' };
}

export const hashOf = (text: string): string => crc32OfText(text).toString(16).padStart(8, '0');

const saysNothing = (label: string, entryFunction: string): boolean =>
  GENERIC_NAME.test(label) ||
  BABYLON_PIPELINE.test(label) ||
  (entryFunction === '_start' && MINIFIED_NAME.test(label));

function describeKernel(stages: Stage[]): WgslKernel {
  const parts = stages.map((stage) => {
    const { code = '', moduleLabel } = stage;
    const { name, workgroupSize } = findEntry(code, stage);
    const entryPoint = GENERIC_NAME.test(name) ? '' : name;
    const hash = hashOf([code, ...Object.entries(stage.constants).sort()].join());
    const shown =
      entryPoint ||
      babylonShaderName(code) ||
      (saysNothing(moduleLabel, name) ? `shader_${hash}` : moduleLabel);
    return { code, entryPoint, workgroupSize, hash, name, shown };
  });
  const all = (key: keyof (typeof parts)[number], separator: string): string =>
    [...new Set(parts.map((part) => part[key]))].filter(Boolean).join(separator);
  return {
    identity: hashOf(all('hash', '')) + hashOf(all('name', '/') + all('hash', '')),
    defaultName: all('shown', '/'),
    functions: parts.map(({ name }) => name),
    entryPoint: all('entryPoint', '/'),
    workgroupSize: all('workgroupSize', '/'),
    wgsl: all('code', '\n'),
  };
}

/** For what takes the place of a pipeline in another API. */
export const registerKernel = (pipeline: Labelled, kernel: WgslKernel): void =>
  void pipelines.set(pipeline, kernel);

/** Undefined if the pipeline, or any of its code, is older than the wrappers. */
export function kernelOf(pipeline: object): WgslKernel | undefined {
  const known = pipelines.get(pipeline);
  if (!Array.isArray(known)) return known;
  if (known.some(({ code }) => code === undefined)) return undefined;
  const kernel = describeKernel(known);
  pipelines.set(pipeline, kernel);
  return kernel;
}

/** The name of a pipeline that has this kernel and this label. */
export const nameOf = (kernel: WgslKernel, label: string): string =>
  saysNothing(label, kernel.functions[0]) ? kernel.defaultName : label;
