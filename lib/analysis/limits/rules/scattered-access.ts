import { sum } from '../../../util/sum';
import { formatFactor, shortName } from '../../../util/text';
import { askedBytesOf, fetchedBytesOf, isScattered } from '../suspects';
import { NEIGHBOURING_ADDRESSES } from '../words';
import { heaviestLines, type Rule, settle } from './rule';

/** Counts alone show it if the whole kernel fetches this many times what it asks for. */
const PLAIN_SPREAD = 2;

export const scatteredAccess: Rule = (facts) => {
  const storage = facts.profile.accesses.filter(({ space }) => space === 'storage');
  const scattered = storage.filter(isScattered).sort((a, b) => fetchedBytesOf(b) - fetchedBytesOf(a));
  const isPlain = sum(storage.map(fetchedBytesOf)) >= PLAIN_SPREAD * sum(storage.map(askedBytesOf));
  const settled =
    scattered.length > 0 &&
    settle(facts, 'neighbouringAccess', 'scatter', isPlain, 'With neighbouring addresses it');
  if (!settled) return undefined;
  const [{ kind, variable, spread }] = scattered;
  return {
    type: 'scatteredAccess',
    basis: settled.basis,
    share: settled.share,
    evidence:
      `Neighbouring invocations ${kind} "${shortName(variable!)}" at addresses that lie apart, so the GPU moves ` +
      `${formatFactor(spread)} times the bytes that they use.${settled.outcome}`,
    lines: heaviestLines(scattered, fetchedBytesOf),
    remedy: NEIGHBOURING_ADDRESSES,
  };
};
