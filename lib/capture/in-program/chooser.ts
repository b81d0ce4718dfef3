// Decides which dispatches to capture. Which one is typical is known only at the end, so one of each shape is kept.

import { kernelsNamed } from '../../analysis/kernel-search';
import type { Labelled } from '../../sources/webgpu/api';
import { kernelOf, nameOf, type WgslKernel } from '../../sources/webgpu/pipelines';
import { createSideTable } from '../../util/side-table';
import { formatBytes } from '../../util/text';
import { MAX_CAPTURE_BYTES } from '../format';
import type { CaptureRequest, SeenKernel, ShapeCount } from '../messages';

/** All the shapes that are kept may be this many, and hold this much. */
export const MAX_SHAPES = 64;
export const MAX_KEPT_BYTES = 2 * MAX_CAPTURE_BYTES;
const MAX_SEEN_KERNELS = 2000;

/**
 * A first dispatch often runs on empty data. So a shape is captured again at its 4th, 16th, 64th… dispatch, and a large one
 * only at its 4th.
 */
const RECAPTURE_FACTOR = 4;
const LARGE_BYTES = 16 * 2 ** 20;

export interface WantedKernel extends WgslKernel {
  readonly name: string;
}

interface Shape extends ShapeCount {
  readonly number: number;
  nextCapture: number;
}

export class Chooser {
  /** How many had the name. */
  dispatches = 0;
  readonly kernels = new Map<string, SeenKernel>();
  readonly shapes = new Map<string, Shape>();
  readonly #pipelines = createSideTable<{ label: string; wanted: WantedKernel | undefined }>();
  #keptBytes = 0;

  constructor(private readonly request: CaptureRequest) {}

  /** Notes a pipeline that the program has. Returns its kernel if that is the one that was asked for. */
  see(pipeline: Labelled, isCompute: boolean): WantedKernel | undefined {
    const [known, { label }] = [this.#pipelines.get(pipeline), pipeline];
    if (known?.label === label) return known.wanted;
    const kernel = kernelOf(pipeline);
    if (!kernel) return undefined;
    const [{ identity }, entryPoint, name] = [kernel, kernel.functions[0], nameOf(kernel, label)];
    if (this.kernels.size < MAX_SEEN_KERNELS)
      this.kernels.set(`${identity} ${name}`, { name, identity, entryPoint, isCompute });
    const wanted = isNamed(this.request.name, { name, identity, entryPoint })
      ? { ...kernel, name }
      : undefined;
    this.#pipelines.set(pipeline, { label, wanted });
    return wanted;
  }

  /** Counts a dispatch of that kernel, and returns whether it could be the one to take. */
  count(): boolean {
    return ++this.dispatches === this.request.nth || this.request.nth === undefined;
  }

  /** Returns the number of the dispatch's shape, if it is to be captured. `refusal` says why it cannot be. */
  choose(key: string, bytes: number, refusal?: string): number | undefined {
    let shape = this.shapes.get(key);
    if (!shape && this.shapes.size === MAX_SHAPES) return undefined;
    if (!shape) {
      refusal ??= this.#whyTooLarge(bytes);
      this.shapes.set(key, (shape = { number: this.shapes.size, count: 0, nextCapture: 1, refusal }));
      if (!refusal) this.#keptBytes += bytes;
    }
    if (++shape.count < shape.nextCapture || shape.refusal) return undefined;
    shape.nextCapture = bytes > LARGE_BYTES && shape.count > 1 ? Infinity : RECAPTURE_FACTOR * shape.count;
    return shape.number;
  }

  #whyTooLarge(bytes: number): string | undefined {
    if (bytes > MAX_CAPTURE_BYTES)
      return `its buffers and textures hold ${formatBytes(bytes)}, and a capture's limit is ${formatBytes(MAX_CAPTURE_BYTES)}. Run it on less data, or bind only the ranges that it needs`;
    return this.#keptBytes + bytes > MAX_KEPT_BYTES
      ? `those of other sizes already fill ${formatBytes(MAX_KEPT_BYTES)}`
      : undefined;
  }
}

export function isNamed(
  typed: string,
  { name, identity, entryPoint }: Omit<SeenKernel, 'isCompute'>,
): boolean {
  return kernelsNamed(typed, [{ rowName: name, runs: { identity, names: [name], entryPoint } }]).length > 0;
}
