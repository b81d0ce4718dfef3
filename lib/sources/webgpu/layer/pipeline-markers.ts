import { crc32OfText } from '../../../format/crc32';
import { dawnNames } from '../dawn-flags';
import type { WebGpuClasses } from '../intercept';
import { kernelOf, nameOf, type WgslKernel } from '../pipelines';
import { requests } from '../requests';
import { Marker, type MarkerNumbers, NO_PIPELINE } from './markers';

/** Dawn's own accessors of a class's `label`, which a program may have hidden. */
interface LabelAccess {
  get(this: object): string;
  set(this: object, label: unknown): void;
}

/** Past this many different codes, new pipelines are named by markers. */
const MAX_CODES = 65_536;

/**
 * Brings the names and kernels of pipelines to the layer. A pipeline's marker is sent only once, as the debug name of its
 * Vulkan pipeline, where that is possible. It is not if Dawn lacks our toggles, after a change of label, nor for a second
 * pipeline with the same code, which Dawn may give the same Vulkan pipeline. Then the marker is inserted each time that
 * the pipeline is set, which costs more.
 */
export class PipelineMarkers {
  /** By the prototype of each class of pipelines. */
  readonly #labelAccess = new Map<unknown, LabelAccess>();
  /** It has the pipelines that have been set in a pass since their label last changed. */
  readonly #markers = new WeakMap<object, string>();
  /** The codes whose Vulkan pipeline has been given a debug name. */
  readonly #namedCodes = new Set<string>();

  constructor(
    classes: WebGpuClasses,
    private readonly numbers: MarkerNumbers,
  ) {
    const markers = this.#markers;
    for (const className of ['GPUComputePipeline', 'GPURenderPipeline']) {
      const prototype = classes[className]?.prototype ?? {};
      const access = Object.getOwnPropertyDescriptor(prototype, 'label') as LabelAccess | undefined;
      if (!access?.set) continue;
      this.#labelAccess.set(prototype, access);
      Reflect.defineProperty(prototype, 'label', {
        set(this: object, label: unknown) {
          markers.delete(this);
          access.set.call(this, label);
        },
      });
    }
  }

  /** The marker for a pipeline that has just been set. */
  markerOf(pipeline: object): string {
    let marker = this.#markers.get(pipeline);
    if (marker === undefined) this.#markers.set(pipeline, (marker = this.#introduce(pipeline)));
    return marker;
  }

  #introduce(pipeline: object): string {
    const [kernel, access] = [kernelOf(pipeline), this.#labelAccess.get(Object.getPrototypeOf(pipeline))];
    if (!kernel || !access) return NO_PIPELINE;
    const label = access.get.call(pipeline);
    const wgsl = requests.shaders ? kernel.wgsl : '';
    const marker =
      Marker.pipeline +
      this.numbers.internPipeline(nameOf(kernel, label), kernel.identity, kernel.entryPoint, wgsl);
    if (marker === NO_PIPELINE || !this.#claimDebugName(kernel)) return marker;
    // Dawn passes a label on to Vulkan when it is assigned. The layer ignores every debug name after a marker.
    access.set.call(pipeline, marker);
    access.set.call(pipeline, label);
    return NO_PIPELINE;
  }

  /** Constants are left out of the key, because Dawn may find values equal that differ as text. */
  #claimDebugName({ wgsl, functions }: WgslKernel): boolean {
    if (dawnNames.given !== true || functions.includes('') || this.#namedCodes.size === MAX_CODES)
      return false;
    const code = `${crc32OfText(wgsl)} ${functions.join()}`;
    const isFirst = !this.#namedCodes.has(code);
    this.#namedCodes.add(code);
    return isFirst;
  }
}
