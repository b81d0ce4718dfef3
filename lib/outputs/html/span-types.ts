// Numbers the types of the timeline's spans.

import type { GapSummary } from '../../analysis/verdict/gap-summary';
import { CAUSE_NAMES } from '../../query/gaps/causes';
import { formatLocation } from '../../model/stacks';
import type { SourceLocation } from '../../model/types';
import { printable } from '../../util/text';
import { SpanRole, type SpanType } from './data';

export const MAX_TEXT_LENGTH = 300;

/** A text from the trace, as the page shows it. */
export function shown(text: string): string {
  return printable(text, MAX_TEXT_LENGTH);
}

export function describeSource(source: SourceLocation | undefined): string | undefined {
  return source?.file ? shown(formatLocation(source)) : undefined;
}

export class SpanTypes {
  readonly list: SpanType[] = [];
  readonly #indices = new Map<string, number>();

  add(type: SpanType): number {
    return this.list.push(type) - 1;
  }

  /** The type of spans that no table of the whole trace has. */
  indexOf(
    role: SpanRole,
    name: string,
    kind: string,
    texts: Pick<SpanType, 'detail' | 'source' | 'caller' | 'label'> = {},
  ): number {
    const key = `${role} ${kind} ${name.length} ${name}${texts.detail ?? texts.source} ${texts.caller} ${texts.label}`;
    if (!this.#indices.has(key))
      this.#indices.set(key, this.add({ role, name: shown(name), kind, ...texts, rows: [] }));
    return this.#indices.get(key)!;
  }

  indicesWhere(wanted: (type: SpanType) => boolean): number[] {
    return this.list.flatMap((type, index) => (wanted(type) ? [index] : []));
  }

  indexOfGap({ cause, detail }: GapSummary): number {
    return this.indexOf(SpanRole.Idle, cause === 'gpu' ? 'between submissions' : CAUSE_NAMES[cause], cause, {
      detail,
    });
  }
}
