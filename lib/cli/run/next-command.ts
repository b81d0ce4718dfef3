import type { Report } from '../../analysis/report';
import { passNamesOf } from '../../query/row-names';
import { printable } from '../../util/text';

const PLAIN_WORD = /^[\w./:@+][\w./:@+=,-]*$/;
/** Between double quotes, every usual shell takes a word without these as it is. */
const SPECIAL = /["$`\\%!]/;
const MAX_NAME_LENGTH = 40;

export const quoted = (word: string): string => (PLAIN_WORD.test(word) ? word : `"${word}"`);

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
  const isTypable =
    kernel.length <= MAX_NAME_LENGTH &&
    printable(kernel) === kernel &&
    !SPECIAL.test(kernel) &&
    /^\w/.test(kernel);
  return isTypable
    ? `gpu-tracer kernel ${quoted(trace)} ${quoted(kernel)}`
    : `gpu-tracer view ${quoted(trace)}`;
}
