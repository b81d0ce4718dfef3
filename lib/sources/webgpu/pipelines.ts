import { Marker, type MarkerNumbers } from './markers';
import { requests } from './requests';
import { type Method, type WebGpuClasses, wrapMethod } from './wrap-method';

interface Labelled {
  readonly label: string;
}

type Descriptor = Partial<Record<'compute' | 'vertex' | 'fragment', { module?: Labelled }>>;

interface Pipeline {
  readonly moduleLabel: string;
  readonly wgsl: string;
  /** Undefined until it is first set in a pass, and again after its label changes. */
  marker?: string;
}

export const NO_PIPELINE_LABEL = `${Marker.pipeline}0`;

const joinDistinct = (parts: (string | undefined)[], separator: string): string =>
  [...new Set(parts)].filter(Boolean).join(separator);

/**
 * Knows the labels and the WGSL of pipelines. Dawn gives pipelines with the same code one Vulkan pipeline, so their
 * labels cannot be that one's debug name. A marker says which one is set instead.
 */
export class PipelineLabels {
  readonly #pipelines = new WeakMap<object, Pipeline>();
  readonly #wgsl = new WeakMap<object, string>();

  constructor(
    classes: WebGpuClasses,
    private readonly numbers: MarkerNumbers,
  ) {
    const noteModule = (module: unknown, descriptor: unknown): void => {
      this.#wgsl.set(module as object, String((descriptor as { code: unknown }).code));
    };
    if (requests.shaders) wrapMethod(classes, 'GPUDevice', 'createShaderModule', afterCall(noteModule));
    for (const kind of ['Compute', 'Render']) {
      wrapMethod(
        classes,
        'GPUDevice',
        `create${kind}Pipeline`,
        afterCall((pipeline, descriptor) =>
          this.#pipelines.set(pipeline as object, this.#describe(descriptor)),
        ),
      );
      wrapMethod(classes, 'GPUDevice', `create${kind}PipelineAsync`, (original) => this.#wrapAsync(original));
      this.#watchLabel(classes[`GPU${kind}Pipeline`]?.prototype);
    }
  }

  /** The marker for a pipeline that has just been set. */
  markerOf(pipeline: object): string {
    let known = this.#pipelines.get(pipeline);
    if (!known) this.#pipelines.set(pipeline, (known = { moduleLabel: '', wgsl: '' }));
    return (known.marker ??= this.#marker((pipeline as Labelled).label, known));
  }

  #marker(label: string, { moduleLabel, wgsl }: Pipeline): string {
    return label || moduleLabel || wgsl
      ? Marker.pipeline + this.numbers.internPipeline(label, moduleLabel, wgsl)
      : NO_PIPELINE_LABEL;
  }

  #describe(descriptor: unknown): Pipeline {
    const { compute, vertex, fragment } = (descriptor ?? {}) as Descriptor;
    const modules = [compute, vertex, fragment].flatMap((stage) => stage?.module ?? []);
    return {
      moduleLabel: joinDistinct(
        modules.map(({ label }) => label),
        '/',
      ),
      wgsl: joinDistinct(
        modules.map((module) => this.#wgsl.get(module)),
        '\n',
      ),
    };
  }

  /** It returns a derived promise, because a handler on the original would hide a rejection that nobody handles. */
  #wrapAsync(original: Method): Method {
    const describe = (descriptor: unknown): Pipeline => this.#describe(descriptor);
    const pipelines = this.#pipelines;
    return function (...args) {
      const promise = original.apply(this, args) as Promise<object>;
      const known = describe(args[0]);
      return promise.then((pipeline) => (pipelines.set(pipeline, known), pipeline));
    };
  }

  #watchLabel(prototype: object | undefined): void {
    const original = prototype && Object.getOwnPropertyDescriptor(prototype, 'label')?.set;
    if (!original) return;
    const pipelines = this.#pipelines;
    Reflect.defineProperty(prototype, 'label', {
      set(this: object, label: unknown) {
        original.call(this, label);
        delete pipelines.get(this)?.marker;
      },
    });
  }
}

/** Makes a wrapper that passes a call's result and its first argument to `note`. */
function afterCall(note: (result: unknown, argument: unknown) => void): (original: Method) => Method {
  return (original) =>
    function (...args) {
      const result = original.apply(this, args);
      note(result, args[0]);
      return result;
    };
}
