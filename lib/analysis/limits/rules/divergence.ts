import { formatPercent } from '../../../util/text';
import { LANES } from '../../../wgsl/kernel';
import { activeShareOf } from '../suspects';
import { SAME_PATHS } from '../words';
import { heaviestLines, NOTABLE_SHARE, outcomeOf, type Rule } from './rule';

/** Counts alone show it if lanes are idle this often. */
const PLAIN_ACTIVE_SHARE = 0.5;

export const divergence: Rule = (facts) => {
  const [active, share] = [activeShareOf(facts.profile), facts.onGpu?.shares.divergence ?? null];
  if (share === null ? active > PLAIN_ACTIVE_SHARE : share < NOTABLE_SHARE) return undefined;
  const isTried = facts.measured?.experiments.inStep !== undefined;
  const measured = isTried ? ` With as much work done in step it ${outcomeOf(facts, 'inStep')}.` : '';
  return {
    type: 'divergence',
    basis: share === null ? 'counts' : isTried ? 'experiment' : 'roofline',
    share,
    evidence: `Of ${LANES} neighbouring invocations, which run in step, ${formatPercent(active)} take part in the average operation, and the rest wait.${measured}`,
    lines: heaviestLines(facts.profile.lines, (line) => line.idleOperations),
    remedy: SAME_PATHS,
  };
};
