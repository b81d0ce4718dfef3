// Formats numbers and names for people. The HTML report also uses this file in the browser, so it imports nothing.

const UNITS = [
  [1e9, 's'],
  [1e6, 'ms'],
  [1e3, 'µs'],
] as const;

/** Three significant digits, as in "4.27 µs". */
export function formatDuration(ns: number): string {
  for (const [scale, unit] of UNITS) {
    const value = ns / scale;
    if (value >= 0.9995) return `${value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${unit}`;
  }
  return `${Math.round(ns)} ns`;
}

export function formatCount(count: number): string {
  return `${count}`.replace(/\B(?=(\d{3})+$)/g, ',');
}

/** As in "1 kernel" or "1,200 kernels". */
export function formatCounted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** What a row of a table says of how sure its times are. `ZoneSummary` explains the fields. */
export interface Sureness {
  timed?: number;
  estimated?: 'self' | 'all';
  roundingNs?: number;
  totalNs?: number;
  maxNs?: number;
}

/** Whether a row has no times, because nothing like its zones was timed or because rounding hides their total. */
export function isUnknown({ timed, roundingNs, totalNs }: Sureness): boolean {
  return (timed === 0 && !totalNs) || (roundingNs !== undefined && totalNs === 0);
}

export function isEstimate({ timed, estimated, roundingNs }: Sureness): boolean {
  return (timed ?? roundingNs) !== undefined || estimated === 'all';
}

/** One of a row's times, with a ~ before it if it is an estimate. */
export function formatEstimate(ns: number, row: Sureness): string {
  return isUnknown(row) ? '?' : (isEstimate(row) ? '~' : '') + formatDuration(ns);
}

export function formatSelf(row: Sureness & { selfNs: number }): string {
  return formatEstimate(row.selfNs, row.estimated ? { ...row, estimated: 'all' } : row);
}

/** A time of a row's single zones, such as their median. It is empty if none was timed, or if rounding hides them. */
export function formatQuantile(ns: number, row: Sureness): string {
  return row.timed === 0 || isUnknown(row) || (isEstimate(row) && row.maxNs === 0)
    ? ''
    : formatEstimate(ns, row);
}

/** A count, and how many of those were timed if some were not. */
export function formatRuns({ count, timed }: { count: number; timed?: number }): string {
  return formatCount(count) + (timed === undefined ? '' : ` (${formatCount(timed)} timed)`);
}

/** How far an estimate may be off, as in "±3.2%". JSON turns an interval's end at Infinity into null. */
export function formatMargin(ns: number, interval: readonly [number, number | null] | undefined): string {
  if (!interval) return '';
  return Number.isFinite(interval[1]) && ns > 0 ? `±${formatPercent(interval[1]! / ns - 1)}` : '±?';
}

/** A row's share, with a ~ before it if it is an estimate. */
export function formatShare(row: Sureness & { share: number | null }): string {
  return row.share === null ? '' : (isEstimate(row) || row.estimated ? '~' : '') + formatPercent(row.share);
}

export function formatPercent(share: number): string {
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

/** About three significant digits, as in "1.50 MiB". */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(1, bytes)) / 10), BYTE_UNITS.length - 1);
  const value = bytes / 1024 ** power;
  return `${value.toFixed(power === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${BYTE_UNITS[power]}`;
}

/** Two or three significant digits, as in "0.13", "6.8" and "683". */
export function formatFactor(factor: number): string {
  return factor >= 9.95
    ? formatCount(Math.round(factor))
    : factor >= 0.995
      ? factor.toFixed(1)
      : `${Number(factor.toPrecision(2))}`;
}

function withPrefix(value: number, least: number): [digits: string, prefix: string] {
  const power = Math.max(least, Math.min(5, Math.floor(Math.log10(1.0005 * value || 1) / 3)));
  return [`${Number((value / 1000 ** power).toPrecision(3))}`, ' kMGTP'[power].trim()];
}

/** A count, of which a large one is rounded, as in "67.1 M". */
export function formatAmount(count: number): string {
  return count < 1e6 ? formatCount(count) : withPrefix(count, 2).join(' ');
}

/** Takes 10⁹ units a second, and gives a text such as "2.29 TB/s". */
export function formatRate(giga: number, unit: string): string {
  return `${withPrefix(1e9 * giga, giga ? 2 : 0).join(' ')}${unit}/s`;
}

/** As in "line 6" or "lines 6, 9 and 12". A long list is cut short. */
export function formatLines(lines: readonly number[]): string {
  const shown = lines.length > 6 ? [...lines.slice(0, 5), `${lines.length - 5} more`] : lines;
  return shown.length === 1
    ? `line ${shown[0]}`
    : `lines ${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export type Unit = 'count' | 'bytes' | 'ns';

/** Formats the sum of a measure. A sum of 0 is left empty. */
export function formatSum(sum: number | undefined, unit: Unit): string {
  return sum ? { count: formatCount, bytes: formatBytes, ns: formatDuration }[unit](Math.round(sum)) : '';
}

/** Formats the value of a counter with its unit. */
export function formatQuantity(value: number, unit: string): string {
  if (unit === 'B') return `${formatCount(Math.round(value / 2 ** 20))} MiB`;
  const digits =
    Math.abs(value) >= 99.95 ? formatCount(Math.round(value)) : `${Number(value.toPrecision(3))}`;
  return unit === '%' ? `${digits}%` : `${digits} ${unit}`.trimEnd();
}

/** As a file or a terminal gets it. */
export const formatJson = (data: object): string => `${JSON.stringify(data, null, 2)}\n`;

/** A name from a trace, as a message shows it. */
export function shortName(name: string): string {
  return printable(name, 60);
}

/**
 * Escapes the control characters in a text from the traced program, so that it stays on one line and cannot control a
 * terminal. It also shortens the text to `maxLength` characters.
 */
export function printable(text: string, maxLength = Infinity): string {
  const shown = text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
  });
  if (shown.length <= maxLength) return shown;
  const characters = [...shown];
  return characters.length <= maxLength ? shown : `${characters.slice(0, maxLength - 1).join('')}…`;
}
