import { crc32 } from '../../format/crc32';
import { dawnNames } from './dawn-flags';
import { FINAL_NAME, Marker, type MarkerNumbers } from './markers';
import { requests } from './requests';
import { type Method, type WebGpuClasses, wrapMethod } from './wrap-method';

interface Labelled {
  label: string;
}

type Descriptor = Partial<
  Record<'compute' | 'vertex' | 'fragment', { module?: Labelled; entryPoint?: unknown }>
>;

interface Module {
  readonly checksum: number;
  /** An earlier module has the same code and another label, which Dawn may give to the Vulkan module of both. */
  readonly hasTwin: boolean;
  /** Empty unless shaders are to be kept. */
  readonly wgsl: string;
}

/** Dawn's own accessors of a class's `label`, which a program may have hidden. */
interface LabelAccess {
  get(this: object): string;
  set(this: object, label: unknown): void;
}

interface Pipeline {
  readonly access: LabelAccess;
  readonly moduleLabel: string;
  readonly wgsl: string;
  readonly entryPoints: readonly unknown[];
  /** The first pipeline that had the same code and entry points. It may be this one. */
  first?: Pipeline;
  /** Its label can be the debug name of its Vulkan pipeline. */
  ownsDebugName: boolean;
  /** Undefined until it is first set in a pass, and again after a label changes. */
  marker?: string;
}

export const NO_PIPELINE_LABEL = `${Marker.pipeline}0`;

/** Past this many different codes, new pipelines are named by markers. */
const MAX_CODES = 65_536;

const joinDistinct = (parts: (string | undefined)[], separator: string): string =>
  [...new Set(parts)].filter(Boolean).join(separator);

/**
 * Brings the labels and the WGSL of pipelines to the layer. A label is sent once, as the Vulkan pipeline's debug name,
 * where that is possible. It is not if Dawn lacks our toggles, nor for a second pipeline with the same code, which
 * Dawn may give the same Vulkan pipeline. Then a marker names the pipeline each time that it is set, which costs more.
 */
export class PipelineLabels {
  readonly #modules = new WeakMap<object, Module>();
  readonly #pipelines = new WeakMap<object, Pipeline>();
  readonly #moduleLabels = new Map<number, string>();
  readonly #firstByCode = new Map<string, Pipeline[]>();

  constructor(
    classes: WebGpuClasses,
    private readonly numbers: MarkerNumbers,
  ) {
    wrapMethod(
      classes,
      'GPUDevice',
      'createShaderModule',
      afterCall((module, descriptor) =>
        this.#modules.set(module, this.#describeModule(module as Labelled, descriptor)),
      ),
    );
    for (const kind of ['Compute', 'Render']) {
      const prototype = classes[`GPU${kind}Pipeline`]?.prototype ?? {};
      const access = Object.getOwnPropertyDescriptor(prototype, 'label') as LabelAccess | undefined;
      if (!access?.set) continue;
      wrapMethod(
        classes,
        'GPUDevice',
        `create${kind}Pipeline`,
        afterCall((pipeline, descriptor) =>
          this.#pipelines.set(pipeline, this.#describe(descriptor, access)),
        ),
      );
      wrapMethod(classes, 'GPUDevice', `create${kind}PipelineAsync`, (original) =>
        this.#wrapAsync(original, access),
      );
      this.#watchLabel(prototype, access);
    }
  }

  /** The marker for a pipeline that has just been set. */
  markerOf(pipeline: object): string {
    const known = this.#pipelines.get(pipeline);
    return known ? (known.marker ??= this.#sendLabel(pipeline, known)) : NO_PIPELINE_LABEL;
  }

  #sendLabel(pipeline: object, { access, moduleLabel, wgsl, ownsDebugName }: Pipeline): string {
    const label = access.get.call(pipeline);
    if (!ownsDebugName) return Marker.pipeline + this.numbers.internPipeline(label, moduleLabel, wgsl);
    // Dawn passes a label on to Vulkan when it is assigned, but not when it comes in a descriptor.
    if (label) access.set.call(pipeline, label);
    return NO_PIPELINE_LABEL;
  }

  #describeModule({ label }: Labelled, descriptor: unknown): Module {
    const wgsl = String((descriptor as { code: unknown }).code);
    const bytes = Buffer.from(wgsl);
    const checksum = crc32(bytes, 0, bytes.length);
    const labels = this.#moduleLabels;
    if (!labels.has(checksum) && labels.size < MAX_CODES) labels.set(checksum, label);
    return { checksum, hasTwin: labels.get(checksum) !== label, wgsl: requests.shaders ? wgsl : '' };
  }

  #describe(descriptor: unknown, access: LabelAccess): Pipeline {
    const { compute, vertex, fragment } = (descriptor ?? {}) as Descriptor;
    const stages = [compute, vertex, fragment].flatMap((stage) =>
      stage?.module
        ? [{ entryPoint: stage.entryPoint, label: stage.module.label, ...this.#modules.get(stage.module) }]
        : [],
    );
    const entryPoints = stages.map(({ entryPoint }) => entryPoint);
    const pipeline: Pipeline = {
      access,
      moduleLabel: joinDistinct(
        stages.map(({ label }) => label),
        '/',
      ),
      wgsl: joinDistinct(
        stages.map(({ wgsl }) => wgsl),
        '\n',
      ),
      entryPoints,
      ownsDebugName: false,
    };
    const code = stages.map(({ checksum }) => checksum).join();
    const earlier = this.#firstByCode.get(code) ?? [];
    // An entry point that is left out may be the same as any other.
    pipeline.first = earlier.find((other) =>
      other.entryPoints.every((name, i) => !name || !entryPoints[i] || name === entryPoints[i]),
    );
    if (!pipeline.first && this.#firstByCode.size < MAX_CODES) {
      this.#firstByCode.set(code, [...earlier, (pipeline.first = pipeline)]);
      pipeline.ownsDebugName =
        dawnNames.given === true && !pipeline.wgsl && !stages.some(({ hasTwin }) => hasTwin);
    }
    return pipeline;
  }

  /** It returns a derived promise, because a handler on the original would hide a rejection that nobody handles. */
  #wrapAsync(original: Method, access: LabelAccess): Method {
    const describe = (descriptor: unknown): Pipeline => this.#describe(descriptor, access);
    const pipelines = this.#pipelines;
    return function (...args) {
      const promise = original.apply(this, args) as Promise<object>;
      const known = describe(args[0]);
      return promise.then((pipeline) => (pipelines.set(pipeline, known), pipeline));
    };
  }

  /** Dawn renames the Vulkan pipeline at once, although work may be waiting that was encoded under the old label. */
  #watchLabel(prototype: object, access: LabelAccess): void {
    const pipelines = this.#pipelines;
    Reflect.defineProperty(prototype, 'label', {
      set(this: object, label: unknown) {
        const known = pipelines.get(this);
        if (known && (!known.ownsDebugName || known.marker !== undefined || label === '')) {
          const old = access.get.call(this);
          access.set.call(this, FINAL_NAME);
          access.set.call(this, old);
          // The first pipeline with this code may share the Vulkan pipeline.
          for (const each of [known, known.first])
            if (each) Object.assign(each, { ownsDebugName: false, marker: undefined });
        }
        access.set.call(this, label);
      },
    });
  }
}

/** Makes a wrapper that passes a call's result and its first argument to `note`. */
function afterCall(note: (result: object, argument: unknown) => void): (original: Method) => Method {
  return (original) =>
    function (...args) {
      const result = original.apply(this, args) as object;
      note(result, args[0]);
      return result;
    };
}
