import { extname } from 'node:path';
import { nameFilter } from '../analysis/filter';
import { Overview, type OverviewOptions, type Report } from '../analysis/overview';
import { TraceExtent } from '../analysis/trace-extent';
import { ChromeExporter } from '../outputs/chrome';
import { CsvExporter } from '../outputs/csv';
import type { Exporter } from '../outputs/exporter';
import { printMessage, type Write } from '../util/write';
import { type HostEvent, type MergedFile, readMergedFile } from '../outputs/host-events';
import { placeFiles } from '../outputs/merge/place-files';
import { HtmlExporter } from '../outputs/html/exporter';
import { PerfettoExporter } from '../outputs/perfetto/exporter';
import { PprofExporter } from '../outputs/pprof';
import { formatTable, warningLines } from '../outputs/table';
import type { Batch } from '../model/batch';
import { KEY_NAMES, parseKeys } from '../model/row-keys';
import { isByName } from '../model/summary';
import { type Arguments, type Command, parse, usageError } from './command';
import { Destination, BrokenPipe } from './destination';
import { findPart, PART_FLAGS, readPartRequest } from './part';
import { frameBudget, readFlag } from './times';
import { readTraces } from '../decode/read-traces';

interface Format {
  /** An output file with one of these extensions selects the format without --format. */
  readonly extensions: readonly string[];
  /** A format that reads every zone has an `exporter`. One that shows only the final report has `text`. */
  readonly exporter?: (write: Write, merged: HostEvent[], options: OverviewOptions) => Exporter;
  readonly text?: (report: Report, allRows: boolean) => string;
  readonly merges?: boolean;
  /** It has a table and findings, and so takes --by and --frame-budget. */
  readonly summarizes?: boolean;
  /** Its exporter needs the zones that --filter leaves out, and applies the filter itself. */
  readonly filters?: boolean;
  readonly binary?: boolean;
}

const FORMATS: Record<string, Format> = {
  table: { extensions: [], text: formatTable, summarizes: true },
  json: { extensions: ['.json'], text: (report) => `${JSON.stringify(report, null, 2)}\n`, summarizes: true },
  csv: { extensions: ['.csv'], exporter: (write) => new CsvExporter(write) },
  html: {
    extensions: ['.html'],
    exporter: (write, _, options) => new HtmlExporter(write, options),
    filters: true,
    summarizes: true,
  },
  chrome: { extensions: [], exporter: (write, merged) => new ChromeExporter(write, merged), merges: true },
  perfetto: {
    extensions: ['.pftrace', '.perfetto-trace'],
    exporter: (write, merged) => new PerfettoExporter(write, merged),
    merges: true,
    binary: true,
  },
  pprof: {
    extensions: ['.pprof'],
    exporter: (write, _, { filter }) => new PprofExporter(write, filter),
    filters: true,
    binary: true,
  },
};

/** The flags that choose what a report holds. `view` has them too. */
export const CONTENT_FLAGS = {
  by: { value: 'KEY[,KEY]', help: `What shares a row. Default: name. Any of: ${KEY_NAMES.join(', ')}.` },
  filter: { value: 'TEXT', help: 'Only the zones whose name or entry point contains this text.' },
  ...PART_FLAGS,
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
    ...CONTENT_FLAGS,
    all: { help: 'Show every row of the table.' },
    merge: { value: 'EVENTS', help: 'Put trace events or a .cpuprofile on the timeline. May be repeated.' },
    output: { value: 'FILE', short: 'o', help: 'Write here instead of to stdout.' },
  },
};

function formatFor(name: string | undefined, output = ''): Format {
  if (name) return FORMATS[name];
  const extension = extname(output).toLowerCase();
  return Object.values(FORMATS).find(({ extensions }) => extensions.includes(extension)) ?? FORMATS.table;
}

async function convert(
  traces: string[],
  files: MergedFile[],
  options: OverviewOptions & { allRows: boolean },
  format: Format,
  to: Destination,
): Promise<void> {
  const { filter, part, allRows } = options;
  // An exporter reads this list when it finishes. The events can be placed only once the traces have been read.
  const merged: HostEvent[] = [];
  const exporter = format.exporter?.(to.write, merged, options);
  const overview = exporter?.report ? undefined : new Overview(options);
  const extent = new TraceExtent();
  const kept = filter && !format.filters ? nameFilter(filter) : (batch: Batch) => batch;
  const show = (batch: Batch): void => {
    overview?.add(batch);
    exporter?.add(kept(batch));
  };
  const take = (batch: Batch): void => {
    if (format.merges) extent.add(batch);
    show(part ? part.apply(batch) : batch);
  };
  // The progress bar is hidden while rows stream to the terminal, where it would be mixed with them.
  await readTraces(traces, take, to.isTerminal && exporter !== undefined);
  part?.finish().forEach(show);
  const report = exporter?.report?.() ?? overview!.report();
  if (!exporter) return to.write(format.text!(report, allRows));

  const shownPart = part && { ...part.range, message: part.finding().message };
  const placed = format.merges ? placeFiles(files, extent, shownPart) : { events: [], warnings: [] };
  for (const event of placed.events) merged.push(event);
  const { dropped, warnings } = report;
  const lines = warningLines({ dropped, warnings: [...warnings, ...placed.warnings, ...exporter.finish()] });
  [...(shownPart ? [shownPart.message] : []), ...lines].forEach(printMessage);
}

export async function writeReport({
  flags,
  words: traces,
}: Arguments<keyof typeof SYNTAX.flags>): Promise<void> {
  const { merge = [], filter = [''], output = [] } = flags;
  const format = formatFor(flags.format?.at(-1), output.at(-1));
  const by = parseKeys([flags.by?.at(-1) ?? 'name'], '--by', 'ERR_USAGE');
  if (!format.summarizes && !isByName(by))
    throw usageError('--by needs --format table, json or html. The other formats have no table.');
  const request = readPartRequest(flags);
  const budget = flags['frame-budget']?.at(-1);
  const frameBudgetNs = budget === undefined ? undefined : readFlag('frame-budget', budget, frameBudget);
  if (budget && !format.summarizes)
    throw usageError(
      '--frame-budget needs --format table, json or html. The other formats have no findings.',
    );
  const destination = new Destination(output.at(-1), [...traces, ...merge]);
  if (merge.length > 0 && !format.merges)
    throw usageError('--merge needs --format perfetto or --format chrome.');
  if (format.binary && destination.isTerminal)
    throw usageError('That format is binary, so it cannot be printed to a terminal. Name a file with -o.');
  try {
    const files = merge.map(readMergedFile);
    const part = request && (await findPart(traces, request));
    const options = { by, filter: filter.at(-1), frameBudgetNs, part, allRows: flags.all !== undefined };
    await convert(traces, files, options, format, destination);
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
  await writeReport(parsed);
  return 0;
}

export const command: Command = { summary: 'Summarises saved traces, or converts them for a viewer.', main };
