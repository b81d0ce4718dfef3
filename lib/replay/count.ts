import type { Agreement } from '../analysis/agreement';
import { countingCopy } from '../wgsl/counting-copy';
import type { Kernel } from '../wgsl/kernel';
import { type Profile, profileOf } from '../wgsl/profile';
import { TallyLayout } from '../wgsl/tally-layout';
import type { Program } from './gpu/dispatch';
import { boundBytesOf, freeBinding, programOf } from './programs';
import type { Replay } from './replay';

/** A counting copy may take this many times as long as a variant may. */
const SLOWDOWN = 10;

interface CountOptions {
  /** The copy's outputs are checked against the original's. */
  readonly isChecked?: boolean;
  /** The kernel's own. */
  readonly scratch?: Program['scratch'] | undefined;
  /** For the loops of a kernel that is not known to end. */
  readonly maxRounds?: number;
}

/** Runs a counting copy of the kernel. */
export async function count(
  replay: Replay,
  kernel: Kernel,
  { isChecked = false, scratch = [], maxRounds }: CountOptions,
): Promise<{ profile: Profile; agreement?: Agreement }> {
  const { capture } = replay;
  const layout = new TallyLayout(kernel, (variable) => boundBytesOf(capture, variable));
  const binding = freeBinding(capture, kernel);
  const program = programOf(capture, countingCopy(kernel, layout, binding, maxRounds), [
    ...scratch,
    { binding, bytes: 4 * layout.words },
  ]);
  const { tally, agreement } = await replay.count(program, isChecked, SLOWDOWN);
  return { profile: profileOf(kernel, layout, tally), agreement };
}
