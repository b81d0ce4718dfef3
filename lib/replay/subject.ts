// What `explain` and `tune` both begin with: whether the replay does what the program did.

import { type Agreement, describeDifference } from '../analysis/agreement';
import type { Subject } from '../analysis/limits/types';
import { printable } from '../util/text';
import { nameOfResource, nameOfValue } from './programs';
import type { Replay } from './replay';

export function differenceIn({ capture, kernel }: Replay, agreement: Agreement): string {
  const { resource = 0, first } = agreement;
  return describeDifference(
    agreement,
    nameOfResource(capture, kernel, resource),
    nameOfValue(capture, kernel, resource, first!.offset),
  );
}

export async function checkReplay(replay: Replay): Promise<{ subject: Subject; warnings: string[] }> {
  const { name: device, isSoftware } = await replay.open();
  const agreement = await replay.checkOriginal();
  const { name, identity, entryPoint, constants, workgroups, dispatch, origin } = replay.capture;
  const isElsewhere = device !== origin.adapter;
  const cause = isElsewhere
    ? 'GPUs differ in how they round.'
    : 'They may depend on the order in which its invocations run.';
  return {
    subject: {
      ...{ name, identity, entryPoint, constants, workgroups },
      workgroupSize: replay.kernel?.workgroupSize ?? null,
      ...{ dispatch, device, isSoftware },
      outputs: agreement.level,
    },
    warnings: [
      ...(isElsewhere
        ? [`It was captured on ${printable(origin.adapter)}, and is replayed on another adapter.`]
        : []),
      ...(agreement.level === 'differs'
        ? [`The program's outputs are not the replay's: ${differenceIn(replay, agreement)}. ${cause}`]
        : []),
    ],
  };
}
