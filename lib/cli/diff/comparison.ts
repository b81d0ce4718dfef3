// What the commands `diff` and `compare` share: their flags, their output and their exit status.

import { extname } from 'node:path';
import { DEFAULT_THRESHOLD_PERCENT } from '../../stats/verdict';
import { type CountsDiff, diffCounts } from '../../analysis/diff/counts-diff';
import type { Extras } from '../../analysis/diff/trace-input';
import { formatCountsHtml, formatCountsMarkdown, formatCountsTable } from '../../outputs/diff/counts';
import { diffInputs, type DiffOptions } from '../../analysis/diff/diff';
import { formatDiffHtml } from '../../outputs/diff/html';
import type { DiffInput, Basis } from '../../analysis/diff/input';
import { formatDiffMarkdown, formatDiffTable } from '../../outputs/diff/text';
import type { Diff } from '../../analysis/diff/types';
import type { Choices } from '../../trace/choices';
import { GpuTracerError } from '../../util/errors';
import { choicesOf, PART_FLAGS, TABLE_FLAGS } from '../choices';
import { type Arguments, usageError } from '../command';
import { BrokenPipe, Destination } from '../destination';
import { formatJson } from '../../util/text';

interface Format {
  extension?: string;
  text: (diff: Diff) => string;
  ofCounts: (diff: CountsDiff) => string;
}

/** An output file with a format's extension selects it without --format. */
const FORMATS: Record<string, Format> = {
  table: { text: formatDiffTable, ofCounts: formatCountsTable },
  markdown: { extension: '.md', text: formatDiffMarkdown, ofCounts: formatCountsMarkdown },
  html: { extension: '.html', text: formatDiffHtml, ofCounts: formatCountsHtml },
  json: { extension: '.json', text: formatJson, ofCounts: formatJson },
};

export const COMPARISON_FLAGS = {
  counts: { help: 'Compare counts, such as of dispatches, pipelines and bytes, in place of times.' },
  threshold: {
    value: 'PERCENT',
    help: `The smallest change to report as slower or faster. Default: ${DEFAULT_THRESHOLD_PERCENT}, and 0 with --counts.`,
  },
  ...TABLE_FLAGS,
  per: {
    value: 'UNIT',
    choices: ['frame', 'program'],
    help: 'What the times are for. Default: a frame, if frames hold most of the work.',
  },
  ...PART_FLAGS,
  format: { value: 'FORMAT', choices: Object.keys(FORMATS), help: "Default: by FILE's extension, or table." },
  output: { value: 'FILE', short: 'o', help: 'Write here instead of to stdout.' },
};

type Flags = Arguments<keyof typeof COMPARISON_FLAGS>['flags'];

function readThreshold(text: string): number {
  if (/^\d*\.?\d+%?$/.test(text)) return parseFloat(text);
  throw usageError(`--threshold cannot be "${text}". Give a percentage, such as 5.`);
}

export class Comparison {
  readonly options: DiffOptions & Choices & Extras;
  readonly #format: Format;
  readonly #destination: Destination;

  /** It checks the flags. `files` are those that the output must not replace. */
  constructor(flags: Flags, files: string[]) {
    const withCounts = 'counts' in flags;
    if (withCounts && (flags.by ?? flags.measure))
      throw usageError('--by and --measure choose the rows of times. Leave them out with --counts.');
    this.options = {
      withCounts,
      thresholdPercent: readThreshold(
        flags.threshold?.at(-1) ?? `${withCounts ? 0 : DEFAULT_THRESHOLD_PERCENT}`,
      ),
      per: flags.per?.at(-1) as Basis | undefined,
      ...choicesOf(flags),
    };
    const [format, output] = [flags.format?.at(-1), flags.output?.at(-1)];
    const byExtension = Object.values(FORMATS).find(
      (each) => each.extension === extname(output ?? '').toLowerCase(),
    );
    this.#format = format ? FORMATS[format] : (byExtension ?? FORMATS.table);
    this.#destination = new Destination(output, files);
  }

  /** Writes the diff, and returns the exit status. It throws if the diff cannot be trusted. */
  finish(before: DiffInput[], after: DiffInput[]): number {
    const diff = (this.options.withCounts ? diffCounts : diffInputs)(before, after, this.options);
    try {
      this.#destination.write('counts' in diff ? this.#format.ofCounts(diff) : this.#format.text(diff));
    } catch (error) {
      if (!(error instanceof BrokenPipe)) throw error;
    } finally {
      this.#destination.close();
    }
    if (diff.refusal) throw new GpuTracerError('ERR_RESULTS', diff.refusal);
    return diff.verdict === 'slower' || diff.verdict === 'grew' ? 1 : 0;
  }
}
