import { heaviestLines, outcomeOf, type Rule } from './rule';

/** It is named sooner than other limits, because it may cost only a flag to be rid of. */
const NOTABLE_SHARE = 0.15;

const FEWER_CHECKS = 'Make fewer and wider accesses, and unroll short loops by hand.';

export const boundsChecks: Rule = (facts) => {
  const share = facts.onGpu?.shares.checks ?? 0;
  if (share < NOTABLE_SHARE) return undefined;
  return {
    type: 'boundsChecks',
    basis: 'experiment',
    share,
    evidence: `Without Dawn's checks of indices and loops, the same code ${outcomeOf(facts, 'withoutChecks')}.`,
    lines: heaviestLines(facts.profile.accesses, ({ runs }) => runs),
    remedy: facts.isInBrowser
      ? `${FEWER_CHECKS} A page cannot turn the checks off.`
      : `${FEWER_CHECKS} If you trust every shader and index, pass "enable-dawn-features=disable_robustness" to create().`,
  };
};
