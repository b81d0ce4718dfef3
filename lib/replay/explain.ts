// All that `gpu-tracer explain` finds out about a capture.

import { type Agreement, DEFAULT_TOLERANCE } from '../analysis/agreement';
import { diagnose, limitsByMetrics, NO_DIAGNOSIS } from '../analysis/limits/limits';
import type { Evidence, Explanation, Timing } from '../analysis/limits/types';
import type { Capture } from '../capture/format';
import { blockOf } from '../sources/webgpu/usage/texture-bytes';
import { clauseOf, GpuTracerError, messageOf } from '../util/errors';
import { sum } from '../util/sum';
import { formatLines, printable } from '../util/text';
import { Kernel, type KernelCode, volumeOf } from '../wgsl/kernel';
import type { Profile } from '../wgsl/profile';
import { count } from './count';
import { runExperiments } from './experiments';
import type { Program } from './gpu/dispatch';
import { mayHaveMetrics, measureMetrics } from './gpu-metrics';
import { programOf, variablesOf } from './programs';
import type { Replay } from './replay';
import { checkReplay, differenceIn } from './subject';

const [TIMING_MS, TIMING_SAMPLES] = [150, 5];

/** Which textures its accesses go to is not counted, so each is taken to get the same number. */
function textureBytesOf(capture: Capture, kernel: Kernel, { counts }: Profile): number {
  const bytesOf = (accesses: number, use: 'isRead' | 'isWritten'): number => {
    const textures = capture.resources.flatMap((resource, index) =>
      resource.kind === 'texture' && variablesOf(capture, kernel, index).some((variable) => variable[use])
        ? resource
        : [],
    );
    return sum(
      textures.map(({ format, size: [width, height, depth] }) => {
        const [blockWidth, blockHeight, blockBytes] = blockOf(format);
        return (
          (Math.min(accesses / textures.length, width * height * depth) * blockBytes) /
          (blockWidth * blockHeight)
        );
      }),
    );
  };
  return Math.round(bytesOf(counts.textureReads, 'isRead') + bytesOf(counts.textureWrites, 'isWritten'));
}

async function gatherCounts(
  replay: Replay,
  kernel: Kernel,
  isChecked: boolean,
  warnings: string[],
): Promise<Evidence> {
  const { capture } = replay;
  // Counting changes the order in which atomics happen, on which outputs may rightly depend.
  const hasAtomics = kernel.source.accesses.some(({ kind }) => kind === 'atomic');
  const { profile, agreement } = await count(replay, kernel, { isChecked: isChecked && !hasAtomics });
  const { overruns, uncounted } = profile;
  if (agreement?.level === 'differs')
    warnings.push(
      `The counts may be of other work than the kernel's, because in the counting copy ${differenceIn(replay, agreement)}.`,
    );
  if (overruns.length > 0)
    warnings.push(
      `An index goes past the end of its buffer on ${formatLines(overruns)}. What that reads or writes differs between GPUs.`,
    );
  if (uncounted.length > 0)
    warnings.push(`Some operations on ${formatLines(uncounted)} are of a kind that is not counted.`);
  return {
    workgroups: kernel.workgroups,
    workgroupSize: volumeOf(kernel.workgroupSize),
    profile,
    textureBytes: textureBytesOf(capture, kernel, profile),
    isInBrowser: capture.origin.browser !== undefined,
  };
}

async function checkEdited(
  replay: Replay,
  program: Program,
  warnings: string[],
): Promise<Agreement['level']> {
  const agreement = await replay.check(program, DEFAULT_TOLERANCE).catch((cause: unknown) => {
    throw new GpuTracerError('ERR_REPLAY', `Cannot run the edited kernel: ${printable(messageOf(cause))}.`, {
      cause,
    });
  });
  if (agreement.level === 'differs')
    warnings.push(`The edited kernel's outputs are not the original's: ${differenceIn(replay, agreement)}.`);
  return agreement.level;
}

/** `edited` is explained in place of the captured code. `onStep` is told what is being done. */
export async function explain(
  replay: Replay,
  edited: KernelCode | undefined,
  onStep: (what: string) => void,
): Promise<Explanation> {
  onStep('Replaying');
  const { subject, warnings } = await checkReplay(replay);
  const [{ capture }, device] = [replay, await replay.open()];
  const code = edited ?? capture;
  const program = edited ? programOf(capture, edited) : replay.original;
  const outputs = edited ? await checkEdited(replay, program, warnings) : subject.outputs;
  const step = async <T>(what: string, failure: string, run: () => Promise<T>): Promise<T | undefined> => {
    onStep(what);
    try {
      return await run();
    } catch (error) {
      return void warnings.push(`${failure}: ${printable(clauseOf(error))}.`);
    }
  };

  const first = await step('Timing', 'It could not be timed', async (): Promise<Timing> => {
    if (!device.hasTimestamps) throw new Error('the adapter lacks the feature "timestamp-query"');
    const [found] = await replay.time([program], TIMING_MS, TIMING_SAMPLES);
    if (found.medianNs === 0) throw new Error("it is shorter than a tick of the GPU's timer");
    return found;
  });
  let kernel: Kernel | undefined;
  const counted = await step('Counting', 'It could not be counted, and so no limit is named', () =>
    gatherCounts(replay, (kernel = new Kernel(code)), !edited || outputs !== 'differs', warnings),
  );
  const onGpu =
    counted && first && !subject.isSoftware
      ? await step(
          'Experimenting',
          "The GPU's peak could not be measured, so the limits are those that the counts show",
          async () => {
            const { gbPerSecond, gflops } = await replay.peak();
            return {
              peak: { gbPerSecond, gflops },
              ...(await runExperiments(replay, kernel!, counted.profile, first, warnings)),
            };
          },
        )
      : undefined;
  const timing = onGpu?.timing ?? first;
  const measured = onGpu && {
    medianNs: onGpu.timing.medianNs,
    peak: onGpu.peak,
    experiments: onGpu.experiments,
  };
  const gpuMetrics =
    timing && mayHaveMetrics(device)
      ? await step('Sampling counters', 'There are no GPU metrics', () =>
          measureMetrics(replay, program, timing, warnings),
        )
      : undefined;
  const diagnosis = counted ? diagnose({ ...counted, measured }, code.wgsl) : NO_DIAGNOSIS;
  return {
    ...subject,
    ...(edited && {
      entryPoint: edited.entryPoint,
      constants: edited.constants,
      workgroups: edited.workgroups,
    }),
    outputs,
    isEdited: edited !== undefined,
    workgroupSize: kernel?.workgroupSize ?? null,
    time: timing ? { medianNs: timing.medianNs, intervalNs: timing.intervalNs } : null,
    ...diagnosis,
    limits: diagnosis.limits.length > 0 ? diagnosis.limits : limitsByMetrics(gpuMetrics),
    gpuMetrics: gpuMetrics ?? null,
    wgsl: code.wgsl,
    warnings,
  };
}
