import { FileForm } from '../../format/file-form';
import { pathRules } from '../../util/path-rules';
import { type Command, parse, usageError } from '../command';
import { fileIdentity } from '../file-identity';
import { Comparison, COMPARISON_FLAGS } from './comparison';
import type { DiffInput } from '../../analysis/diff/input';
import { readInput } from './read-input';

const SYNTAX = {
  usage:
    'gpu-tracer diff BEFORE AFTER [options]\n       gpu-tracer diff BEFORE... --against AFTER... [options]',
  flags: {
    against: {
      value: 'AFTER...',
      help: 'The files from here on are "after", and the earlier ones are "before".',
    },
    ...COMPARISON_FLAGS,
  },
  epilogue:
    'It exits with 1 if anything is slower or a count grew, and with 2 if the files cannot be compared.',
};

const idOf = (path: string): string | undefined => fileIdentity(path)?.id;

/** A file that counted twice would make the spread of its side look smaller than it is. */
function refuseRepeats(side: string[]): void {
  const ids = side.map(idOf);
  const repeated = side.find((_, i) => ids[i] !== undefined && ids.indexOf(ids[i]) < i);
  if (repeated) throw usageError(`${repeated} is named twice on one side. Give each run a file of its own.`);
}

function splitSides(words: string[], against: string[], wordsBefore: number | undefined): string[][] {
  if (against.length === 0 && words.length === 2) return [[words[0]], [words[1]]];
  if (against.length === 0 || !wordsBefore) {
    throw usageError(
      'Name two traces or two files of measurements, or put --against between several of each: ' +
        'gpu-tracer diff a1 a2 a3 --against b1 b2 b3',
    );
  }
  return [words.slice(0, wordsBefore), [...against, ...words.slice(wordsBefore)]];
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words, wordsBefore } = parsed;
  const paths = splitSides(words, flags.against ?? [], wordsBefore.against);
  paths.forEach(refuseRepeats);
  const comparison = new Comparison(flags, paths.flat());
  const sides: DiffInput[][] = [[], []];
  const form = new FileForm(pathRules());
  const idsBefore = new Set(paths[0].flatMap((path) => idOf(path) ?? []));
  for (const side of [0, 1]) {
    for (const path of paths[side]) {
      const input = await readInput(path, comparison.options, form.shorten(path));
      if (side === 1 && idsBefore.has(idOf(path) ?? ''))
        input.warnings.push(`${input.title} is on both sides, so it is compared with itself.`);
      sides[side].push(input);
    }
  }
  const trace = sides.flat().find((input) => input.trace);
  const other = sides.flat().find((input) => !input.trace);
  if (trace && other) {
    throw usageError(
      `${trace.title} is a trace and ${other.title} is not. Give only traces, or only files of measurements.`,
    );
  }
  if (other && flags.per) throw usageError('--per needs traces. A measurement is always of one iteration.');
  return comparison.finish(sides[0], sides[1]);
}

export const command: Command = {
  summary: 'Compares traces or saved measurements. Exits 1 if slower.',
  main,
};
