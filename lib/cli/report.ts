import { extname } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { type Report, reportOf } from '../analysis/report';
import { selectedFindings, zoneFinding } from '../analysis/slow-zones';
import { warningsOf } from '../analysis/warnings';
import { ChromeExporter } from '../outputs/chrome';
import { CsvExporter } from '../outputs/csv';
import type { Exporter } from '../outputs/exporter';
import { type HostEvent, type MergedFile, readMergedFile } from '../importers/host-events';
import { HtmlExporter } from '../outputs/html/exporter';
import { placeFiles } from '../importers/place-files';
import { PerfettoExporter } from '../outputs/perfetto/exporter';
import { PprofExporter } from '../outputs/pprof';
import { formatTable, warningLines } from '../outputs/table';
import { filterByName } from '../query/filter';
import { isByName } from '../query/keys';
import type { Reading, Visitor } from '../query/reading';
import type { Choices } from '../trace/choices';
import { read } from '../trace/read';
import type { TableName } from '../trace/rows';
import { TABLE_NAMES, TABLES } from '../trace/tables';
import { printMessage, type Write } from '../util/write';
import { choicesOf, PART_FLAGS, TABLE_FLAGS, ZONE_FLAGS } from './choices';
import { type Arguments, type Command, parse, usageError } from './command';
import { BrokenPipe, Destination } from './destination';
import { formatJson } from '../util/text';

/** What an exporter is made from. It reads `merged` when it finishes, since events are placed only after the traces. */
interface Job {
  readonly write: Write;
  readonly reading: Reading;
  readonly choices: Choices;
  readonly table: TableName | undefined;
  readonly merged: HostEvent[];
}

interface Format {
  /** An output file with one of these extensions selects the format without --format. */
  readonly extensions: readonly string[];
  /** A format that reads every zone has an `exporter`. One that shows only the final report has `text`. */
  readonly exporter?: (job: Job) => Exporter;
  readonly text?: (report: Report, allRows: boolean) => string;
  /** A timeline takes --merge and is given only the zones that --filter keeps. */
  readonly merges?: boolean;
  /** A format with a table and findings takes --by, --measure and --frame-budget. */
  readonly summarizes?: boolean;
  readonly binary?: boolean;
}

const FORMATS: Record<string, Format> = {
  table: { extensions: [], text: formatTable, summarizes: true },
  json: { extensions: ['.json'], text: formatJson, summarizes: true },
  csv: {
    extensions: ['.csv'],
    exporter: ({ write, reading, table, choices }) => new CsvExporter(write, reading, table, choices.filter),
  },
  html: {
    extensions: ['.html'],
    exporter: ({ write, reading, choices }) => new HtmlExporter(write, reading, choices),
    summarizes: true,
  },
  chrome: {
    extensions: [],
    exporter: ({ write, merged }) => new ChromeExporter(write, merged),
    merges: true,
  },
  perfetto: {
    extensions: ['.pftrace', '.perfetto-trace'],
    exporter: ({ write, merged }) => new PerfettoExporter(write, merged),
    merges: true,
    binary: true,
  },
  pprof: {
    extensions: ['.pprof'],
    exporter: ({ write, reading, choices }) => new PprofExporter(write, reading, choices.filter),
    binary: true,
  },
};

/** The flags that choose what a report holds. `view` has them too. */
export const CONTENT_FLAGS = {
  ...TABLE_FLAGS,
  filter: { value: 'TEXT', help: 'Only the zones whose name or entry point contains this text.' },
  ...PART_FLAGS,
  ...ZONE_FLAGS,
  'frame-budget': {
    value: 'TIME',
    help: 'Count the frames over this time, as in 16.7ms, and explain the worst.',
  },
};

const SYNTAX = {
  usage: 'gpu-tracer report TRACE... [options]',
  flags: {
    format: {
      value: 'FORMAT',
      choices: Object.keys(FORMATS),
      help: "Default: by FILE's extension, or table.",
    },
    table: {
      value: 'TABLE',
      choices: TABLE_NAMES,
      help: 'The table to write as CSV. Default: the timed zones.',
    },
    ...CONTENT_FLAGS,
    all: { help: 'Show every row of the table.' },
    merge: { value: 'EVENTS', help: 'Put trace events or a .cpuprofile on the timeline. May be repeated.' },
    output: { value: 'FILE', short: 'o', help: 'Write here instead of to stdout.' },
  },
};

function formatFor(name: string | undefined, output = '', table?: string): Format {
  if (name) return FORMATS[name];
  const extension = extname(output).toLowerCase();
  const byExtension = Object.values(FORMATS).find(({ extensions }) => extensions.includes(extension));
  return byExtension ?? (table ? FORMATS.csv : FORMATS.table);
}

async function exportAll(format: Format, job: Job, files: MergedFile[]): Promise<void> {
  const { reading, choices, merged } = job;
  const exporter = format.exporter!(job);
  const filter = format.merges ? (choices.filter ?? '') : '';
  let keptZones = 0;
  const filtered: Visitor = {
    beginBatch(whole) {
      const batch = filterByName(whole, filter);
      keptZones += batch.length;
      exporter.beginBatch?.(batch);
    },
  };
  await reading.visit(filter === '' ? exporter : filtered);
  const { part, dropped } = reading;
  const shownPart = part && { ...part.range, message: part.finding().message };
  const placed = format.merges
    ? placeFiles(files, part?.range.extent ?? reading.extent, shownPart)
    : { events: [], warnings: [] };
  for (const event of placed.events) merged.push(event);
  const warnings = [
    ...warningsOf(reading, keptZones === 0 ? filter : ''),
    ...placed.warnings,
    ...exporter.finish(),
  ];
  const { selection } = reading;
  const findings = selection
    ? [zoneFinding(selection), ...(selection.survey.only ? selectedFindings(selection) : [])]
    : [];
  const notes = [...(shownPart ? [shownPart] : []), ...findings].map(({ message }) => message);
  [...notes, ...warningLines({ dropped, warnings })].forEach(printMessage);
}

export async function writeReport({
  flags,
  words: traces,
}: Arguments<keyof typeof SYNTAX.flags>): Promise<void> {
  const { merge = [], output = [] } = flags;
  const table = flags.table?.at(-1) as TableName | undefined;
  const format = formatFor(flags.format?.at(-1), output.at(-1), table);
  const choices = choicesOf(flags);
  const needsTable = isByName(choices.by!) ? flags.measure && 'measure' : 'by';
  if (!format.summarizes && needsTable)
    throw usageError(`--${needsTable} needs --format table, json or html. The other formats have no table.`);
  if (!format.summarizes && flags['frame-budget'])
    throw usageError(
      '--frame-budget needs --format table, json or html. The other formats have no findings.',
    );
  if (table && format !== FORMATS.csv) throw usageError('--table needs --format csv.');
  if (table && choices.filter && !TABLES[table].matches)
    throw usageError(`--filter needs names, and ${table} have none. Leave it out.`);
  if (table && choices.zone && TABLES[table].isOfProcess)
    throw usageError(`--zone selects work, and ${table} belong to a whole process. Use --from and --to.`);
  const destination = new Destination(output.at(-1), [...traces, ...merge]);
  if (merge.length > 0 && !format.merges)
    throw usageError('--merge needs --format perfetto or --format chrome.');
  if (format.binary && destination.isTerminal)
    throw usageError('That format is binary, so it cannot be printed to a terminal. Name a file with -o.');
  try {
    const { write, isTerminal } = destination;
    const files = merge.map(readMergedFile);
    // The progress bar is hidden while rows stream to the terminal, where it would be mixed with them.
    const reading = await read(traces, choices.part, !(isTerminal && format.exporter), choices.zone);
    if (format.text) write(format.text(await reportOf(reading, choices), flags.all !== undefined));
    else await exportAll(format, { write, reading, choices, table, merged: [] }, files);
  } catch (error) {
    if (!(error instanceof BrokenPipe)) throw error;
  } finally {
    destination.close();
  }
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  if (parsed.words.length === 0) throw usageError(`Name a trace to report on: ${SYNTAX.usage}`);
  // By default the heap grows to four times what is alive, which doubles the peak for a large trace.
  if (!process.versions.bun) setFlagsFromString('--heap-growing-percent=25');
  await writeReport(parsed);
  return 0;
}

export const command: Command = { summary: 'Summarises saved traces, or converts them for a viewer.', main };
