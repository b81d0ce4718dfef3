import { homedir } from 'node:os';
import { basename, isAbsolute, relative, sep } from 'node:path';
import type { Report, ReportRow } from '../../analysis/report';
import { isWgslKernel } from '../../model/capabilities';
import type { ProcessInfo } from '../../model/catalog';
import { passNamesOf } from '../../query/row-names';
import { describeCommand } from '../../util/describe-command';
import { printable } from '../../util/text';

const PLAIN_WORD = /^[\w./:@+][\w./:@+=,-]*$/;
/** Between double quotes, every usual shell takes a word without these as it is. */
const SPECIAL = /["$`\\%!]/;
const MAX_NAME_LENGTH = 40;
const IDENTITY_LENGTH = 8;
const LEFT_OUT = '…';

export const quoted = (word: string): string => (PLAIN_WORD.test(word) ? word : `"${word}"`);

const isTypable = (name: string): boolean =>
  name.length <= MAX_NAME_LENGTH && printable(name) === name && !SPECIAL.test(name) && /^\w/.test(name);

/** Like a trace, the screen does not say where the project and the home folder lie. */
function publicPath(path: string, isProgram: boolean): string {
  if (!isAbsolute(path)) return path;
  const near = relative('.', path);
  if (!near.startsWith('..') && !isAbsolute(near)) return isProgram ? `.${sep}${near}` : near;
  return isProgram ? basename(path) : path.startsWith(homedir() + sep) ? LEFT_OUT : path;
}

/** A command as the user can type it again. Arguments may hold secrets, so they are left out unless they are asked for. */
export function typedCommand(words: string[], withArguments: boolean): string {
  const described = describeCommand(words);
  const shown = words.map((word, index) =>
    withArguments
      ? word
      : index === 0 || described.endsWith(` ${word}`)
        ? publicPath(word, index === 0)
        : LEFT_OUT,
  );
  return shown
    .filter((word, index) => word !== LEFT_OUT || shown[index - 1] !== LEFT_OUT)
    .map((word) => (word === LEFT_OUT ? word : quoted(printable(word))))
    .join(' ');
}

/** The top kernel, if it is one that `explain` can capture. */
export function explainableKernel(
  { zones, advice }: Report,
  processes: readonly ProcessInfo[],
): { name: string; typed: string } | undefined {
  const timeOf = (row: ReportRow): number => (row.kind === 'renderPass' ? row.selfNs : row.totalNs);
  const work = zones
    .filter(({ kind }) => ['dispatch', 'renderPass', 'draw'].includes(kind))
    .sort((a, b) => timeOf(b) - timeOf(a));
  // The advice leaves out what first runs spend compiling.
  const advised = advice.find(({ type }) => type === 'gpu')?.kernel;
  const top = work.find(({ name }) => name === advised) ?? work.at(0);
  if (top?.kind !== 'dispatch') return undefined;
  const kernels = processes.flatMap((process) =>
    process.names.flatMap(({ text, kernel }) =>
      text === top.name && kernel && isWgslKernel(kernel, process) ? kernel : [],
    ),
  );
  return (
    kernels[0] && {
      name: top.name,
      typed: isTypable(top.name) ? quoted(top.name) : kernels[0].identity.slice(0, IDENTITY_LENGTH),
    }
  );
}

/** The command that shows the first outlier, if there is one and a command can select it. */
export function outlierCommand({ findings }: Report, trace: string): string | undefined {
  const outlier = findings.find((finding) => finding.type === 'slowZone');
  if (!outlier || outlier.kind === 'submit' || !isTypable(outlier.name)) return undefined;
  return `gpu-tracer report ${quoted(trace)} --zone ${quoted(outlier.name)}${outlier.isSlowest ? ' --slowest' : ''}`;
}

/** The command that tells most about the first entry of the advice. `canSample`: --cpu was not given, and would work. */
export function nextCommand({ advice: [first], zones }: Report, trace: string, canSample: boolean): string {
  const { type, kernel = '' } = first ?? {};
  if (canSample && (type === 'unknown' || type === 'cpu'))
    return 'the same command with "run --cpu", which names the code that keeps the GPU waiting';
  // Most of the time of such a pass is that of its draws, which "kernel" would leave out.
  const passes = passNamesOf(zones);
  const hasObjects = zones.some(
    ({ kind, name }) => kind === 'zone' || (kind === 'label' && !passes.has(name)),
  );
  if (passes.has(kernel) && zones.some(({ kind }) => kind === 'draw'))
    return `gpu-tracer report ${quoted(trace)}${hasObjects ? ' --by zone' : ''}`;
  return isTypable(kernel)
    ? `gpu-tracer kernel ${quoted(trace)} ${quoted(kernel)}`
    : `gpu-tracer view ${quoted(trace)}`;
}
