// The figures of a zone that are summed for each row of a table, beside its count and its times. An entry here gives
// the figure to the terminal's table, the JSON, the HTML report, a diff and `trace.group()`.

import type { Unit } from '../util/text';
import type { ZoneRow } from './zone-row';

interface Definition {
  readonly help: string;
  readonly unit: Unit;
  /** A whole number that is not negative. It is asked of every zone, timed or not. */
  of(zone: ZoneRow): number;
  /** Reports and diffs have it only if they are asked for it. */
  readonly onRequest?: true;
}

const MEASURES = {
  bytes: { help: 'What its copies moved', unit: 'bytes', of: (zone) => zone.bytes, onRequest: true },
  workgroups: {
    help: 'The workgroups of its direct dispatches',
    unit: 'count',
    of: (zone) => zone.workgroups,
    onRequest: true,
  },
} satisfies Record<string, Definition>;

/** A figure that is summed over the zones of a row, such as the `bytes` of copies or the `workgroups` of dispatches. */
export type MeasureName = keyof typeof MEASURES;
export type MeasureSums = Partial<Record<MeasureName, number>>;
export type Measure = Definition & { readonly name: MeasureName };

export const MEASURE_NAMES = Object.keys(MEASURES) as MeasureName[];
export const ALL_MEASURES: readonly Measure[] = MEASURE_NAMES.map((name) => ({ name, ...MEASURES[name] }));

/** Those that are always there, and those that were asked for. */
export function measuresFor(asked: readonly MeasureName[] = []): Measure[] {
  return ALL_MEASURES.filter(({ name, onRequest }) => !onRequest || asked.includes(name));
}
