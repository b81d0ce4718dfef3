// `trace.group()`: the rows of any table, added up by any keys.

import { ZoneGroups } from '../query/groups';
import { createKey, isByName, type Key, KEY_NAMES, type SummaryKey } from '../query/keys';
import { feed } from '../query/lookahead';
import { ALL_MEASURES } from '../query/measures';
import type { Reading } from '../query/reading';
import { rankRows, SummaryRow } from '../query/summary';
import { Distribution } from '../stats/distribution';
import { LazyMap } from '../util/lazy-map';
import { forJson, rowMaker, valueOf } from './row-objects';
import type { TableName } from './rows';
import { scanTable, type Subject, TABLES } from './tables';

export type RowFunction = (row: Record<string, unknown>) => unknown;

export interface GroupChoices {
  readonly by: readonly (string | RowFunction)[];
  readonly where: RowFunction | undefined;
  readonly filter: string;
}

/** For each table but the zones: the column whose spread a group gives, and those that it sums. */
const FIGURES = {
  hostSpans: { spread: 'durationNs', suffix: 'Ns', sums: ['bytes'] },
  frames: { spread: 'durationNs', suffix: 'Ns', sums: ['gpuNs'] },
  gaps: { spread: 'durationNs', suffix: 'Ns', sums: ['timesNs'] },
  counters: { spread: 'value', suffix: '', sums: [] },
};

export function keyNamesOf(table: TableName): string[] {
  return [...new Set([...(table === 'zones' ? KEY_NAMES : []), ...Object.keys(TABLES[table].columns)])];
}

const textOf = (value: unknown): string => JSON.stringify(value, (_, each: unknown) => forJson(each));

/** Returns what gives a row's value of a column or of a function. Objects that are alike give the same object. */
function keyFunction(table: TableName, key: string | RowFunction): (subject: Subject) => unknown {
  const [makeRow, known] = [rowMaker(TABLES[table]), new Map<string, unknown>()];
  return (subject) => {
    const value =
      (typeof key === 'string' ? valueOf(TABLES[table].columns[key], subject) : key(makeRow(subject))) ??
      null;
    if (typeof value !== 'object' || value === null) return value;
    const text = textOf(value);
    if (!known.has(text)) known.set(text, value);
    return known.get(text);
  };
}

async function groupZones(
  reading: Reading,
  { by, where, filter }: GroupChoices,
): Promise<{ keys: unknown[] }[]> {
  const keys = by.map((key): Key =>
    KEY_NAMES.includes(key as SummaryKey) ? createKey(key as SummaryKey) : { of: keyFunction('zones', key) },
  );
  const makeRow = rowMaker(TABLES.zones);
  const groups = new ZoneGroups(
    keys,
    isByName(by) || by.includes('kind') || by.includes('id') ? 'everyKind' : 'work',
    () => new SummaryRow(filter, ALL_MEASURES),
    where && ((zone) => Boolean(where(makeRow(zone)))),
  );
  const lookahead = feed(groups);
  await reading.visit({ beginBatch: (batch) => lookahead.add(batch) });
  lookahead.flush();
  const [ranked, values] = [rankRows(groups), groups.shownValues()];
  return reading.shares
    .addTo(ranked.map(({ row }) => row))
    .map((row, i) => ({ keys: values[ranked[i].group.index], ...row }));
}

/** Adds numbers, or records of them. The sum is null while no row has a value. */
function plus(sum: unknown, value: unknown): unknown {
  if (sum === null || value === null) return sum ?? value;
  if (typeof value === 'number') return (sum as number) + value;
  return Object.fromEntries(
    Object.entries(value!).map(([name, each]) => [name, plus((sum as Record<string, unknown>)[name], each)]),
  );
}

async function groupOthers(
  name: keyof typeof FIGURES,
  reading: Reading,
  { by, where, filter }: GroupChoices,
): Promise<{ keys: unknown[] }[]> {
  const [table, { spread, suffix, sums }] = [TABLES[name], FIGURES[name]];
  const [makeRow, keyFunctions] = [rowMaker(table), by.map((key) => keyFunction(name, key))];
  const groups = new LazyMap((_: string) => ({
    keys: [] as unknown[],
    values: new Distribution(),
    sums: sums.map((): unknown => null),
  }));
  const scanner = scanTable(table, reading, filter, (subject) => {
    if (where && !where(makeRow(subject))) return;
    const keys = keyFunctions.map((of) => of(subject));
    const group = groups.of(textOf(keys));
    group.keys = keys;
    group.values.add(valueOf(table.columns[spread], subject) as number);
    group.sums = group.sums.map((sum, i) => plus(sum, valueOf(table.columns[sums[i]], subject)));
  });
  await reading.visit(scanner);
  scanner.finish?.();
  return [...groups.values()]
    .sort((a, b) => b.values.total - a.values.total)
    .map(({ keys, values, sums: totals }) => {
      const { count, total, min, max } = values;
      const figures = {
        total,
        mean: total / count,
        median: values.quantile(0.5),
        p95: values.quantile(0.95),
        min,
        max,
      };
      return {
        keys,
        count,
        ...Object.fromEntries(Object.entries(figures).map(([figure, value]) => [figure + suffix, value])),
        ...Object.fromEntries(sums.map((column, i) => [column, totals[i]])),
      };
    });
}

/** Lets JSON.stringify write the moments among a group's keys, as it does those of a row. */
function withJsonKeys<Group extends { keys: unknown[] }>(group: Group): Group {
  const keys = group.keys.map(forJson);
  return Object.defineProperty(group, 'toJSON', { value: () => ({ ...group, keys }) });
}

export async function groupRows(
  table: TableName,
  reading: Reading,
  choices: GroupChoices,
): Promise<object[]> {
  const groups = await (table === 'zones'
    ? groupZones(reading, choices)
    : groupOthers(table, reading, choices));
  return groups.map(withJsonKeys);
}
