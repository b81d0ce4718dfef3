import type { Report } from '../analysis/report';

type Finding = Report['findings'][number];

/** The findings in the order in which people read them. In the JSON, new types of finding come after the older ones. */
export function splitFindings(findings: readonly Finding[]): { verdict: Finding[]; others: Finding[] } {
  const only = (wanted: (type: Finding['type']) => boolean): Finding[] =>
    findings.filter(({ type }) => wanted(type));
  const explainsVerdict = (type: Finding['type']): boolean =>
    type === 'slowZone' || type === 'causes' || type === 'javascript' || type === 'native';
  const opens = (type: Finding['type']): boolean => ['snapshot', 'part', 'zone', 'verdict'].includes(type);
  return {
    verdict: [...only((type) => type === 'snapshot'), ...only((type) => opens(type) && type !== 'snapshot')],
    others: [...only(explainsVerdict), ...only((type) => !opens(type) && !explainsVerdict(type))],
  };
}

export function splitMessages(findings: readonly Finding[]): { verdict: string[]; others: string[] } {
  const { verdict, others } = splitFindings(findings);
  return { verdict: verdict.map(({ message }) => message), others: others.map(({ message }) => message) };
}
