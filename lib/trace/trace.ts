// What `openTrace()` returns. It checks a program's arguments, and then asks what the commands ask.

import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isAnyArrayBuffer, isUint8Array } from 'node:util/types';
import { type Report, reportOf } from '../analysis/report';
import { tracePieces } from '../decode/read-trace';
import { readTraces, type TraceInput } from '../decode/read-traces';
import type { Reading } from '../query/reading';
import { checkKeys, checkNames, invalid, invalidOption } from '../util/check-arguments';
import { GpuTracerError } from '../util/errors';
import { type Choices, OPTION_DIALECT, readChoices } from './choices';
import { type GroupChoices, groupRows, keyNamesOf, type RowFunction } from './group';
import { isPipe, read } from './read';
import { rowMaker } from './row-objects';
import type { TableName, TableRows } from './rows';
import { scanTable, TABLE_NAMES, TABLES } from './tables';
import type { GroupOptions, ReportOptions, RowOptions, TableGroups, Trace } from './types';

export const PART_OPTIONS = ['from', 'to', 'skipWarmup'];
const ZONE_OPTIONS = ['zone', 'slowest'];

/** A value as it is after JSON has carried it: with no undefined, and with null for Infinity. */
export const asInJson = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

async function inputOf(source: unknown, index: number): Promise<TraceInput> {
  const ofBytes = (name: string, bytes: Uint8Array): TraceInput => ({
    name,
    pieces: () => tracePieces(name, undefined, bytes),
  });
  if (isAnyArrayBuffer(source)) source = new Uint8Array(source);
  if (isUint8Array(source)) return ofBytes(`trace ${index + 1}`, source);
  if (typeof source === 'string' && source.startsWith('file://')) source = new URL(source);
  if (source instanceof URL && source.protocol === 'file:') source = fileURLToPath(source);
  if (typeof source !== 'string' || source === '')
    throw invalid('The source of a trace', source, 'a path, a file: URL, a Uint8Array or an ArrayBuffer');
  // A pipe can be read only once, and a relative path must not follow the working directory.
  return isPipe(source) ? ofBytes(source, await readFile(source)) : { name: resolve(source) };
}

export class SavedTrace implements Trace {
  private constructor(readonly inputs: readonly TraceInput[]) {}

  static async open(source: unknown, second?: unknown): Promise<SavedTrace> {
    // A number is the index that `paths.map(openTrace)` passes.
    if (second !== undefined && typeof second !== 'number')
      throw invalid(
        'The second argument',
        second,
        'several traces as one array, and options to each question',
      );
    const sources: unknown[] = Array.isArray(source) ? [...(source as unknown[])] : [source];
    if (sources.length === 0) throw invalid('The source of a trace', source, 'at least one path');
    const inputs = await Promise.all(sources.map(inputOf));
    // The first batch comes once the start of every trace has been checked.
    const batches = readTraces(inputs, false);
    await batches.next();
    await batches.return();
    return new SavedTrace(inputs);
  }

  async report(options: ReportOptions = {}): Promise<Report> {
    const given = checkKeys('', options, [
      'by',
      'measure',
      'filter',
      'frameBudget',
      ...ZONE_OPTIONS,
      ...PART_OPTIONS,
    ]);
    const choices = readChoices(given, OPTION_DIALECT);
    return asInJson(await reportOf(await this.#read(choices), choices));
  }

  rows<Name extends TableName>(table: Name, options: RowOptions<Name> = {}): AsyncIterable<TableRows[Name]> {
    const choices = checkRowOptions(table, options, []);
    return { [Symbol.asyncIterator]: () => this.#rows(table, choices) as AsyncIterator<TableRows[Name]> };
  }

  async group<Name extends TableName>(
    table: Name,
    options: GroupOptions<Name> = {},
  ): Promise<TableGroups[Name][]> {
    const choices = checkRowOptions(table, options, ['by']);
    const by = [options.by ?? []]
      .flat()
      .flatMap((key: unknown): GroupChoices['by'] =>
        typeof key === 'function'
          ? [withoutPromise('by', key as RowFunction)]
          : checkNames('The option by', key, keyNamesOf(table)),
      );
    return (await groupRows(table, await this.#read(choices), {
      ...choices,
      by,
    })) as TableGroups[Name][];
  }

  #read({ part, zone }: Pick<Choices, 'part' | 'zone'>): Promise<Reading> {
    return read(this.inputs, part, false, zone);
  }

  async *#rows(name: TableName, choices: RowChoices): AsyncGenerator<unknown, void> {
    const { filter, where } = choices;
    const reading = await this.#read(choices);
    const makeRow = rowMaker(TABLES[name]);
    const rows: unknown[] = [];
    const scanner = scanTable(TABLES[name], reading, filter, (subject) => {
      const row = makeRow(subject);
      if (!where || where(row)) rows.push(row);
    });
    for await (const _ of reading.steps(scanner)) for (const row of rows.splice(0)) yield row;
    scanner.finish?.();
    for (const row of rows) yield row;
  }
}

/** A promise would count as true, and as the same key for every row. */
function withoutPromise(option: string, of: RowFunction): RowFunction {
  return (row) => {
    const value = of(row);
    if (value instanceof Promise) throw invalidOption(option, of, 'one that returns no promise');
    return value;
  };
}

type RowChoices = Pick<Choices, 'part' | 'zone'> & Omit<GroupChoices, 'by'>;

function checkRowOptions(table: unknown, options: unknown, others: string[]): RowChoices {
  if (typeof table !== 'string' || table.includes(','))
    throw invalid('table', table, `one of ${TABLE_NAMES.join(', ')}`);
  const [name] = checkNames('The table', table, TABLE_NAMES, 'ERR_INVALID_ARGUMENT');
  const { where, ...given } = checkKeys('', options, [
    'filter',
    'where',
    ...ZONE_OPTIONS,
    ...PART_OPTIONS,
    ...others,
  ]);
  if (where !== undefined && typeof where !== 'function')
    throw invalidOption('where', where, 'a function of a row');
  const { part, zone, filter = '' } = readChoices({ ...given, by: undefined }, OPTION_DIALECT);
  if (filter !== '' && !TABLES[name].matches)
    throw new GpuTracerError(
      'ERR_INVALID_OPTION',
      `The option filter needs names, and ${name} have none. Use the option where.`,
    );
  if (zone && TABLES[name].isOfProcess)
    throw new GpuTracerError(
      'ERR_INVALID_OPTION',
      `The option zone selects work, and ${name} belong to a whole process. Use the options from and to.`,
    );
  return { part, zone, filter, where: where ? withoutPromise('where', where as RowFunction) : undefined };
}
