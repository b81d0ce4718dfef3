import type { Column, Subject, Table } from './tables';

/** JSON has no bigints, so one becomes its decimal text. */
export const forJson = <Value>(value: Value): Exclude<Value, bigint> | string =>
  typeof value === 'bigint' ? `${value}` : (value as Exclude<Value, bigint>);

class Row {
  [column: string]: unknown;

  toJSON(): object {
    return Object.fromEntries(Object.entries(this).map(([name, value]) => [name, forJson(value)]));
  }
}

/** The value of one column, as a program gets it. */
export function valueOf([type, of]: Column<Subject>, subject: Subject): unknown {
  const value = of(subject) ?? null;
  return type === 'moment' && value !== null ? subject.catalog.placedNs + BigInt(value as number) : value;
}

/** Returns what makes the rows of a table as a program gets them. */
export function rowMaker({ columns }: Table): (subject: Subject) => Record<string, unknown> {
  const entries = Object.entries(columns);
  // Copies of one object share its layout. Adding this many properties to an empty one would make it a slow dictionary.
  const template: Record<string, unknown> = Object.fromEntries(entries.map(([name]) => [name, null]));
  return (subject) => {
    const row = { ...template };
    for (const [name, column] of entries) row[name] = valueOf(column, subject);
    return Object.setPrototypeOf(row, Row.prototype) as Row;
  };
}
