// Says why a run gave no capture, and what can be done instead.

import { nearestKernels } from '../../analysis/kernel-search';
import { isNamed } from '../../capture/in-program/chooser';
import type { CaptureRequest, Survey } from '../../capture/messages';
import { sum } from '../../util/sum';
import { formatCount, formatCounted, printable, shortName } from '../../util/text';

const MAX_NEAREST = 8;

const FOR_DRAWS =
  '"gpu-tracer run --detail draw" times each draw, and "gpu-tracer compare" shows what a change to its shader gains. ' +
  'To count a function of it, call that from a compute shader.';

const NO_WEBGPU =
  "No WebGPU device was requested from JavaScript, and explain needs a compute kernel in WGSL. For CUDA, use NVIDIA's " +
  'Nsight Compute. For Vulkan, as in llama.cpp and onnxruntime-node, "gpu-tracer kernel TRACE NAME" shows the shapes and the ' +
  `driver's statistics. For WebGL, ${FOR_DRAWS.split('. ')[0]}.`;

/** The reasons for which some dispatches were not captured, as sentences. */
export function refusalsIn(surveys: readonly Survey[]): string[] {
  const counts = new Map<string, number>();
  for (const { refusal, count } of surveys.flatMap(({ shapes }) => shapes))
    if (refusal) counts.set(refusal, (counts.get(refusal) ?? 0) + count);
  return [...counts].map(
    ([refusal, count]) =>
      `${count > 1 ? `${formatCount(count)} dispatches` : 'A dispatch'} could not be captured, because ${printable(refusal)}.`,
  );
}

export function whyNothingCaptured(
  { name, nth }: CaptureRequest,
  surveys: readonly Survey[],
  hasFailed: boolean,
): string {
  if (surveys.length === 0) return hasFailed ? '' : NO_WEBGPU;
  const [dispatches, refusals] = [sum(surveys.map((survey) => survey.dispatches)), refusalsIn(surveys)];
  if (refusals.length > 0) return refusals.join(' ');
  if (nth && dispatches > 0 && dispatches < nth)
    return `It was dispatched only ${formatCounted(dispatches, 'time')}. Give --nth a lower number.`;
  if (dispatches > 0)
    return 'Its dispatches had no workgroups, were never submitted, or had not run when the program was ended. Let the program wait for its results.';

  const kernels = surveys.flatMap((survey) => survey.kernels);
  if (kernels.some((kernel) => isNamed(name, kernel)))
    return `It is a render pipeline, and explain needs a compute kernel. ${FOR_DRAWS}`;
  const computing = new Map(kernels.flatMap((kernel) => (kernel.isCompute ? [[kernel.name, kernel]] : [])));
  if (computing.size === 0)
    return `The program dispatched no compute kernel. For a render pass or a draw, ${FOR_DRAWS}`;
  const findable = [...computing.values()].map((kernel) => ({
    rowName: kernel.name,
    runs: { ...kernel, names: [kernel.name] },
  }));
  const list = nearestKernels(name, findable, MAX_NEAREST).map(({ rowName }) => `\n  ${shortName(rowName)}`);
  return `No compute kernel has that name. The ${computing.size > list.length ? 'nearest are' : 'program has'}:${list.join('')}`;
}
