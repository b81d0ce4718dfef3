import { printable } from '../../util/text';
import type { FindingData, Target } from './data';

/** A link has no target if the page lacks that place. */
export type Link = [label: string, target: Target | undefined];

const MAX_LABEL_LENGTH = 60;
const MAX_MESSAGE_LENGTH = 1000;

/** It leaves out the links that lead nowhere, and those that repeat an earlier one. */
export function withLinks(message: string, links: Link[]): FindingData {
  const distinct = new Map(links.map((link) => [JSON.stringify(link), link]));
  return {
    message: printable(message, MAX_MESSAGE_LENGTH),
    links: [...distinct.values()].flatMap(([label, target]) =>
      target ? [{ label: printable(label, MAX_LABEL_LENGTH), target }] : [],
    ),
  };
}
