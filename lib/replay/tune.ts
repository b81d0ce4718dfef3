// Checks the variants of a captured kernel, and times those that pass in turns with the original.

import type { Tolerance } from '../analysis/agreement';
import { type Failure, rank, type Trial, type Tuning } from '../analysis/ranking';
import { attempt } from '../util/attempt';
import { clauseOf, GpuTracerError } from '../util/errors';
import { printable } from '../util/text';
import type { Kernel } from '../wgsl/kernel';
import { WgslModule } from '../wgsl/module';
import type { Program } from './gpu/dispatch';
import { nameOfResource, programOf, usesOf } from './programs';
import { Hang, type Replay } from './replay';
import { checkReplay, differenceIn } from './subject';
import { kernelOf, type Variant } from './variants';

/** All the kernels together are timed for this long, but each for no less than that. */
const [ALL_MS, LEAST_EACH_MS] = [1600, 250];

const ANOTHER_DISPATCH = 'Capture another dispatch, as with "explain --nth 1".';

export interface TuneOptions {
  readonly tolerance: Tolerance;
  /** Expressions for the numbers of workgroups of the variants that have no line for that. */
  readonly workgroups: string | undefined;
  onStep(what: string): void;
}

/** One that is ok has its program, and may have warnings, which follow its name. */
type Tried = Trial & { readonly program?: Program; readonly caveats?: readonly string[] };

export function originalOf({ kernel, capture }: Replay): Kernel {
  if (kernel) return kernel;
  throw new GpuTracerError(
    'ERR_WGSL',
    `The parser does not know all the WGSL of ${printable(capture.name)}, so no variant of it can be checked.`,
  );
}

const barriersOf = ({ source }: Kernel): number =>
  source.operations.filter(({ cost }) => cost?.barriers).length;

async function caveatsOf(replay: Replay, kernel: Kernel, program: Program): Promise<string[]> {
  const refusal = await replay.whyProgramCannotRun(program);
  const sharesMemory = kernel.source.accesses.some(({ space }) => space === 'workgroup');
  return [
    ...(refusal
      ? [`the program must ask for more in requestDevice(). Its own device says: ${clauseOf(refusal)}.`]
      : []),
    ...(sharesMemory && barriersOf(kernel) < barriersOf(originalOf(replay))
      ? [
          'make sure that there is no race. There are fewer barriers than in the original, and a race may not show in a few runs on one GPU.',
        ]
      : []),
  ];
}

async function tryVariant(replay: Replay, variant: Variant, options: TuneOptions): Promise<Tried> {
  const [{ capture }, { name, file, set, wgsl }, original] = [replay, variant, originalOf(replay)];
  let kernel: Kernel | undefined;
  const trial = (status: Trial['status']): Trial => ({
    ...{ name, file, set, status },
    workgroups: kernel?.code.workgroups ?? null,
    workgroupSize: kernel?.workgroupSize ?? null,
  });
  const failed = (status: Failure, reason: string): Trial => ({ ...trial(status), reason });
  let program: Program;
  try {
    // The compiler explains an error of syntax better than the parser does.
    if (!attempt(() => new WgslModule(wgsl))) await replay.compile({ ...replay.original, wgsl });
    kernel = kernelOf(variant, original, options.workgroups);
    await replay.compile((program = programOf(capture, kernel.code)));
  } catch (error) {
    return failed('doesNotCompile', clauseOf(error));
  }
  try {
    const agreement = await replay.check(program, options.tolerance);
    const { level, error, resource = 0 } = agreement;
    if (level !== 'differs')
      return {
        ...trial('ok'),
        outputs: { level, error },
        program,
        caveats: await caveatsOf(replay, kernel, program),
      };
    return usesOf(capture, original)[resource].isWritten
      ? { ...failed('differs', differenceIn(replay, agreement)), outputs: { level, error } }
      : failed(
          'changesInputs',
          `it changes ${nameOfResource(capture, kernel, resource)}, which the original leaves as it is`,
        );
  } catch (error) {
    return failed(error instanceof Hang ? 'hangs' : 'fails', clauseOf(error));
  }
}

export async function tune(
  replay: Replay,
  variants: readonly Variant[],
  options: TuneOptions,
): Promise<Tuning> {
  options.onStep('Replaying');
  const { subject, warnings } = await checkReplay(replay);
  const { workgroups, workgroupSize } = subject;
  if (!(await replay.open()).hasTimestamps)
    throw new GpuTracerError(
      'ERR_UNSUPPORTED',
      'The adapter lacks the feature "timestamp-query", so nothing can be timed. A newer browser or driver may have it.',
    );
  const unchecked = await replay.uncheckedOutputs().catch((cause: unknown) => {
    const message = `No variant can be checked, because the original failed on changed data: ${printable(clauseOf(cause))}. ${ANOTHER_DISPATCH}`;
    throw new GpuTracerError('ERR_REPLAY', message, { cause });
  });
  if (unchecked.length === replay.original.outputs.length)
    throw new GpuTracerError(
      'ERR_CAPTURE',
      `The captured dispatch changes nothing, so a variant that did nothing would pass. ${ANOTHER_DISPATCH}`,
    );
  for (const resource of unchecked)
    warnings.push(
      `The dispatch leaves ${nameOfResource(replay.capture, replay.kernel, resource)} as it is, so a variant that never writes it passes. ${ANOTHER_DISPATCH}`,
    );

  const tried: Tried[] = [
    {
      name: 'original',
      file: null,
      set: {},
      workgroups,
      workgroupSize,
      status: 'ok',
      program: replay.original,
    },
  ];
  for (const variant of variants) {
    options.onStep(`Checking ${printable(variant.name, 50)}`);
    tried.push(await tryVariant(replay, variant, options));
  }
  options.onStep('Timing');
  const programs = tried.flatMap(({ program }) => program ?? []);
  const timings = await replay
    .time(programs, Math.max(LEAST_EACH_MS, ALL_MS / programs.length))
    .catch((cause: unknown) => {
      throw new GpuTracerError(
        'ERR_REPLAY',
        `Timing the variants failed: ${printable(clauseOf(cause))}. Try them one at a time.`,
        { cause },
      );
    });
  const ranking = rank(
    tried.map(({ program: _, caveats: __, ...trial }) => trial),
    timings,
  );
  for (const caveat of new Set(tried.flatMap(({ caveats = [] }) => caveats))) {
    const names = tried.flatMap(({ name, caveats }) => (caveats?.includes(caveat) ? name : []));
    warnings.push(`For ${printable(names.join(', '), 200)}, ${caveat}`);
  }
  return { ...subject, tolerance: options.tolerance, ...ranking, warnings };
}
