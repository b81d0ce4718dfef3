import type { Agreement } from '../analysis/agreement';
import { sum } from '../util/sum';
import { countingCopy } from '../wgsl/counting-copy';
import type { Kernel } from '../wgsl/kernel';
import { type Profile, profileOf } from '../wgsl/profile';
import { TallyLayout } from '../wgsl/tally-layout';
import type { Program } from './gpu/dispatch';
import { boundBytesOf, freeBinding, programOf } from './programs';
import type { Replay } from './replay';

/** A counting copy may take this many times as long as a variant may. */
const SLOWDOWN = 10;

/** Runs a counting copy of the kernel. `scratch` is the kernel's own. With `isChecked`, its outputs are checked too. */
export async function count(
  replay: Replay,
  kernel: Kernel,
  isChecked: boolean,
  scratch: Program['scratch'] = [],
): Promise<{ profile: Profile; agreement?: Agreement }> {
  const { capture } = replay;
  const layout = new TallyLayout(kernel, (variable) => boundBytesOf(capture, variable));
  const binding = freeBinding(capture, kernel);
  const program = programOf(capture, countingCopy(kernel, layout, binding), [
    ...scratch,
    { binding, bytes: 4 * layout.words },
  ]);
  const { tally, agreement } = await replay.count(program, isChecked, SLOWDOWN);
  const boundBytes = sum(kernel.variables.map((variable) => boundBytesOf(capture, variable)));
  return { profile: profileOf(kernel, layout, tally, boundBytes), agreement };
}
