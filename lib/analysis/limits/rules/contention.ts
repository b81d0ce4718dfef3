import { formatAmount, formatCounted, shortName } from '../../../util/text';
import { isContended } from '../suspects';
import { heaviestLines, type Rule, settle } from './rule';

/** Counts alone show it if one invocation in this many does such an atomic in storage, and each word gets so many. */
const [PLAIN_INVOCATIONS, PLAIN_ON_A_WORD] = [8, 128];

export const contention: Rule = (facts) => {
  const { accesses, counts } = facts.profile;
  const contended = accesses.filter(isContended).sort((a, b) => b.runs - a.runs);
  const isPlain = contended.some(
    ({ space, runs, words }) =>
      space === 'storage' &&
      runs >= Math.max(counts.invocations / PLAIN_INVOCATIONS, PLAIN_ON_A_WORD * words),
  );
  const settled =
    contended.length > 0 &&
    settle(facts, 'ownAtomics', 'contention', isPlain, 'With a word for each invocation it');
  if (!settled) return undefined;
  const [{ runs, words, variable, space }] = contended;
  const target = words <= 1 ? 'one word' : `no more than ${formatCounted(Math.ceil(words), 'word')}`;
  return {
    type: 'contention',
    basis: settled.basis,
    share: settled.share,
    evidence: `${formatAmount(runs)} atomics go to ${target} of ${variable ? `"${shortName(variable)}"` : 'memory'}, where they take turns.${settled.outcome}`,
    lines: heaviestLines(contended, (access) => access.runs),
    remedy:
      space === 'storage'
        ? 'Combine the values of a workgroup first, in workgroup memory or with subgroup operations, and let one invocation do the atomic.'
        : 'Combine several values in each invocation first, or across a subgroup, or give each subgroup its own copy.',
  };
};
