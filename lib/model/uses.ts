// What a call did with which of the program's objects. Only a source that sees the program's own API can say.

import { Action, type Check, type ObjectKind } from '../format/records';
import { formatCount } from '../util/text';
import type { NameInfo, StackFrame } from './catalog';

export interface Use {
  readonly action: Action;
  readonly object: ObjectKind | undefined;
  /** The object's label. For a launch, the name of its kernel. */
  readonly label: NameInfo | undefined;
  /** The stack of the call, which only a few of each sort have. For the end of an object, that of its creation. */
  readonly site: StackFrame | undefined;
  /** A hash of what was built, or a number that uploads with one fingerprint share. */
  readonly content: number | undefined;
  /** How all the bytes of an upload compare with those of an earlier one that has its fingerprint. */
  readonly check: Check | undefined;
  /** The size of its thread's buffers and textures that have not been destroyed, after this call. */
  readonly aliveBytes: number | undefined;
  readonly draws: number;
  /** For repeated draws, their part of the time that their pass took on the host. */
  readonly hostNs: number;
  /** A submit by code that went on from a wait for the GPU, with no turn of the event loop between. */
  readonly resumes: boolean;
  /** A wait during which its thread submitted more work. */
  readonly isOvertaken: boolean;
  /** How many calls it stands for. That is 1 unless it is one of a sample. */
  readonly weight: number;
}

/** Whether its object has come to have the span's bytes. Any other use with `aliveBytes` frees them. */
export const allocates = ({ action }: Use): boolean => action === Action.Create || action === Action.Reserve;

/** Labels often hold a counter. This gives "tile #" for "tile 12". */
export const withoutNumbers = (label: string): string => label.replace(/\d+/g, '#');

export const NO_LABEL = '(no label)';

const patterns = new WeakMap<NameInfo, string>();

/** What puts the objects of several calls in one group. Buffers and textures without a label are told apart by their size. */
export function groupLabelOf({ label, aliveBytes, action }: Use, bytes: number): string {
  if (!label)
    return aliveBytes === undefined && action !== Action.Collect
      ? NO_LABEL
      : `(no label, ${formatCount(bytes)} B)`;
  if (!patterns.has(label)) patterns.set(label, withoutNumbers(label.text));
  return patterns.get(label)!;
}
