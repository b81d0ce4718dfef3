import { diffInputs } from '../analysis/diff/diff';
import type { DiffInput } from '../analysis/diff/input';
import { type Extras, inputOfTrace } from '../analysis/diff/trace-input';
import type { Diff } from '../analysis/diff/types';
import type { TraceInput } from '../decode/read-traces';
import { FileForm } from '../format/file-form';
import { checkThreshold } from '../stats/verdict';
import { checkKeys, invalid, invalidOption } from '../util/check-arguments';
import { type ErrorCode, GpuTracerError } from '../util/errors';
import { pathRules } from '../util/path-rules';
import { type Choices, OPTION_DIALECT, readChoices } from './choices';
import { read } from './read';
import { asInJson, PART_OPTIONS, SavedTrace } from './trace';

/** Reduces one run of a program to what a diff compares. It throws if that is nothing, which must not pass for "not slower". */
export async function diffInputOf(
  inputs: readonly (TraceInput | string)[],
  choices: Choices & Extras,
  title: string,
  code: ErrorCode,
): Promise<DiffInput> {
  const input = await inputOfTrace(title, await read(inputs, choices.part), choices);
  const { whyEmpty, damaged, counts } = input.trace!;
  if (counts?.counts.submits) return input;
  if (whyEmpty !== undefined)
    throw new GpuTracerError(
      code,
      `${title} ${damaged ? 'is damaged, and ' : ''}has no GPU time to compare. ${whyEmpty}`,
    );
  if (input.rows.size === 0)
    throw new GpuTracerError(code, `${title} has no rows to compare. ${input.warnings.join(' ')}`);
  return input;
}

export async function diffOf(before: unknown, after: unknown, options: unknown = {}): Promise<Diff> {
  const given = checkKeys('', options, ['by', 'measure', 'per', 'thresholdPercent', ...PART_OPTIONS]);
  const [choices, thresholdPercent, { per }] = [
    readChoices(given, OPTION_DIALECT),
    checkThreshold(given.thresholdPercent),
    given,
  ];
  if (per !== undefined && per !== 'frame' && per !== 'program')
    throw invalidOption('per', per, '"frame" or "program"');
  const form = new FileForm(pathRules());
  const sideOf = async (what: string, side: unknown): Promise<DiffInput[]> => {
    const runs: unknown[] = Array.isArray(side) ? [...(side as unknown[])] : [side];
    if (runs.length === 0 || new Set(runs).size < runs.length)
      throw invalid(what, side, 'one or more traces, each once');
    const inputs: DiffInput[] = [];
    for (const run of runs) {
      const trace = run instanceof SavedTrace ? run : await SavedTrace.open(run);
      const title = trace.inputs.every(({ pieces }) => pieces)
        ? `${what} ${inputs.length + 1}`
        : trace.inputs.map(({ name }) => form.shorten(name)).join(' and ');
      inputs.push(await diffInputOf(trace.inputs, choices, title, 'ERR_NO_GPU_WORK'));
    }
    return inputs;
  };
  return asInJson(
    diffInputs(await sideOf('before', before), await sideOf('after', after), {
      thresholdPercent,
      per,
    }),
  );
}
