import type { Report } from '../analysis/overview';

type Finding = Report['findings'][number];

/** The messages in the order in which people read them. In the JSON, new types of finding come after the older ones. */
export function splitMessages(findings: readonly Finding[]): { verdict: string[]; others: string[] } {
  const messagesOf = (wanted: (type: Finding['type']) => boolean): string[] =>
    findings.filter(({ type }) => wanted(type)).map(({ message }) => message);
  const explainsVerdict = (type: Finding['type']): boolean => type === 'causes' || type === 'javascript';
  const opens = (type: Finding['type']): boolean => type === 'part' || type === 'verdict';
  return {
    verdict: messagesOf(opens),
    others: [...messagesOf(explainsVerdict), ...messagesOf((type) => !opens(type) && !explainsVerdict(type))],
  };
}
