// Names pipelines by the same rules as the Vulkan layer, from their labels and their WGSL.

import { crc32 } from '../../../format/crc32';
import type { Labelled } from './api';
import { after, type Handler } from './own-calls';
import type { PipelineName } from './recording';
import { source } from './source';

interface Stage {
  /** The attribute that marks its entry function. */
  readonly attribute: string;
  readonly module: Labelled;
  readonly entryPoint: string | undefined;
  readonly constants: Record<string, number>;
}

interface Pipeline {
  readonly stages: Stage[];
  /** Found when it is first used. */
  kernel?: { id: number; unlabelled: string };
  /** Its name, and the label that it had then. */
  named?: { label: string; name: PipelineName };
}

const STAGES = ['compute', 'vertex', 'fragment'];
/** Names that say nothing, because compilers give them to every shader. */
const GENERIC_NAME = /^(main|_start|)$/;
const COMMENT = /\/\/.*|\/\*[^]*?(\*\/|$)/g;

const codes = new WeakMap<object, string>();
const pipelines = new WeakMap<object, Pipeline>();

function describe(descriptor: unknown): Pipeline {
  const stages = STAGES.flatMap((attribute) => {
    const stage = (descriptor as Record<string, Partial<Stage> | undefined> | undefined)?.[attribute];
    if (!stage?.module) return [];
    return {
      attribute,
      module: stage.module,
      entryPoint: stage.entryPoint,
      constants: { ...stage.constants },
    };
  });
  return { stages };
}

const notePipeline = after((_, [descriptor], pipeline) => pipelines.set(pipeline, describe(descriptor)));

/** It returns a derived promise, because a handler on the original would hide a rejection that nobody handles. */
const notePromisedPipeline: Handler<unknown> = (_, { original, self, args }) => {
  const promise = original.apply(self, args) as Promise<object>;
  const known = describe(args[0]);
  return promise.then((pipeline) => (pipelines.set(pipeline, known), pipeline));
};

/** The handlers for the methods of GPUDevice from which pipelines get their names. */
export const PIPELINE_HANDLERS: Record<string, Handler<unknown>> = {
  createShaderModule: after((_, [descriptor], module) =>
    codes.set(module, String((descriptor as { code: unknown }).code)),
  ),
  createComputePipeline: notePipeline,
  createRenderPipeline: notePipeline,
  createComputePipelineAsync: notePromisedPipeline,
  createRenderPipelineAsync: notePromisedPipeline,
};

/** The name and the workgroup size of a stage's entry function. The size is empty unless it is in plain numbers. */
function findEntry(code: string, { attribute, entryPoint }: Stage): { name: string; workgroupSize: string } {
  // A function's attributes and name lie together between two of these signs.
  for (const head of code.replace(COMMENT, ' ').split(/[{};]/)) {
    const name = head.includes(`@${attribute}`) && /\bfn\s+([^\s(]+)/.exec(head)?.[1];
    if (!name || (entryPoint !== undefined && name !== entryPoint)) continue;
    const sizes = /@workgroup_size\s*\(([\d\s,ui]+)\)/.exec(head)?.[1].match(/\d+/g);
    return { name, workgroupSize: sizes ? [...sizes, 1, 1].slice(0, 3).join() : '' };
  }
  return { name: entryPoint ?? '', workgroupSize: '' };
}

function hashOf(text: string): string {
  const bytes = new TextEncoder().encode(text);
  return crc32(bytes, 0, bytes.length).toString(16).padStart(8, '0');
}

const joinDistinct = (parts: string[], separator: string): string =>
  [...new Set(parts)].filter(Boolean).join(separator);

function defineKernel(stages: Stage[], keepsShaders: boolean): { id: number; unlabelled: string } {
  const parts = stages.map((stage) => {
    const code = codes.get(stage.module) ?? '';
    const { name, workgroupSize } = findEntry(code, stage);
    const entryPoint = GENERIC_NAME.test(name) ? '' : name;
    const hash = hashOf([code, ...Object.entries(stage.constants).sort()].join());
    const { label } = stage.module;
    const shown = entryPoint || (GENERIC_NAME.test(label) ? `shader_${hash}` : label);
    return { code, entryPoint, workgroupSize, hash, name, shown };
  });
  const all = (key: keyof (typeof parts)[number], separator: string): string =>
    joinDistinct(
      parts.map((part) => part[key]),
      separator,
    );
  const id = source.definitions.kernel({
    identity: hashOf(all('hash', '')) + hashOf(all('name', '/') + all('hash', '')),
    entryPoint: all('entryPoint', '/'),
    workgroupSize: all('workgroupSize', '/'),
    wgsl: keepsShaders ? all('code', '\n') : '',
  });
  return { id, unlabelled: all('shown', '/') };
}

/** The name of a pipeline that has just been set. Its label may have changed since the last time. */
export function nameOfPipeline(pipeline: Labelled, keepsShaders: boolean): PipelineName | undefined {
  const known = pipelines.get(pipeline);
  if (!known) return undefined;
  const { label } = pipeline;
  if (known.named?.label === label) return known.named.name;
  const kernel = (known.kernel ??= defineKernel(known.stages, keepsShaders));
  const text = GENERIC_NAME.test(label) ? kernel.unlabelled : label;
  known.named = { label, name: { text, id: source.definitions.name(text, {}, kernel.id) } };
  return known.named.name;
}
