import { formatAmount, formatCount, formatCounted, formatDuration, formatFactor } from '../../../util/text';
import { LANES } from '../../../wgsl/kernel';
import { fillOf } from '../shares';
import type { Limit } from '../types';
import { MORE_WORKGROUPS } from '../words';
import { type Facts, NOTABLE_SHARE, type Rule } from './rule';

/** Fewer workgroups than this leave cores of even a small GPU empty. */
const PLAIN_WORKGROUPS = 8;

const limit = (basis: Limit['basis'], share: number | null, evidence: string, remedy: string): Limit => ({
  type: 'tooLittleWork',
  basis,
  share,
  evidence,
  lines: [],
  remedy,
});

const sizeOf = ({ workgroups, profile }: Facts): string =>
  `It has ${formatCounted(workgroups, 'workgroup')}, and ${formatAmount(profile.counts.invocations)} invocations in all`;

function room(facts: Facts): Limit | undefined {
  const experiment = facts.measured?.experiments.sideBySide;
  if (!facts.onGpu || !experiment) {
    const evidence = `${sizeOf(facts)}. A workgroup runs on one core, and a GPU has ${PLAIN_WORKGROUPS} to 200.`;
    return facts.workgroups < PLAIN_WORKGROUPS ? limit('counts', null, evidence, MORE_WORKGROUPS) : undefined;
  }
  const evidence = `${sizeOf(facts)}. The GPU does ${experiment.copies} times that work in ${formatFactor(experiment.ratio)} times the time.`;
  return limit('experiment', facts.onGpu.shares.room, evidence, MORE_WORKGROUPS);
}

function emptyLanes(facts: Facts): Limit | undefined {
  if (fillOf(facts) > 0.5) return undefined;
  const evidence = `Its workgroups have ${formatCounted(facts.workgroupSize, 'invocation')}, and most GPUs run ${LANES} in step, so the other lanes stay empty.`;
  return limit(
    'counts',
    facts.onGpu?.shares.emptyLanes ?? null,
    evidence,
    'Use a workgroup size of 64 or more.',
  );
}

function launch({ onGpu, measured, workgroups }: Facts): Limit | undefined {
  const ratio = measured?.experiments.emptyKernel?.ratio;
  if (!onGpu || !ratio) return undefined;
  const evidence = `Its ${formatCount(workgroups)} workgroups take ${formatDuration(ratio * measured.medianNs)} with nothing to do.`;
  return limit(
    'experiment',
    onGpu.shares.launch,
    evidence,
    'Give each invocation more to do, such as a vec4 or several elements, or merge the kernel with the next.',
  );
}

export const tooLittleWork: Rule = (facts) =>
  [emptyLanes(facts), room(facts), launch(facts)]
    .filter((each) => each && (each.share ?? 1) >= NOTABLE_SHARE)
    .sort((a, b) => (b!.share ?? 0) - (a!.share ?? 0))[0];
