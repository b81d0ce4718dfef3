import type { Finding } from '../analysis/findings';

/** The messages that open a report, and the others. In the JSON, new types of finding come after the older ones. */
export function splitMessages(findings: readonly Finding[]): { opening: string[]; others: string[] } {
  const messagesOf = (wanted: (type: Finding['type']) => boolean): string[] =>
    findings.filter(({ type }) => wanted(type)).map(({ message }) => message);
  const explainsVerdict = (type: Finding['type']): boolean => type === 'causes' || type === 'javascript';
  return {
    opening: messagesOf((type) => type === 'verdict'),
    others: [
      ...messagesOf(explainsVerdict),
      ...messagesOf((type) => type !== 'verdict' && !explainsVerdict(type)),
    ],
  };
}
