// The columns of the table after the name.

import {
  formatCount,
  formatEstimate,
  formatSelf,
  formatMargin,
  formatQuantile,
  formatShare,
  formatSum,
} from '../../../../util/text';
import type { Report } from '../model';
import type { Run } from '../navigation';
import type { SortKey } from '../state';
import { figureOf, type ShownRow } from '../table-rows';

export interface Column {
  readonly key: SortKey;
  readonly heading: string;
  readonly hint?: string;
  readonly text: (row: ShownRow) => string;
  /** For an estimate: how many were timed, or its margin. */
  readonly note?: (row: ShownRow) => string;
  /** The zone that a cell links to. */
  readonly run?: (row: ShownRow) => Run;
}

const BUSY =
  'Computed from the busy time: the duration minus any time in which the queue was idle between submissions';

function timeOf(ns: number | undefined, row: ShownRow): string {
  return ns === undefined ? '' : formatEstimate(ns, row);
}

function selfTimeOf(selfNs: number | undefined, row: ShownRow): string {
  return selfNs === undefined ? '' : formatSelf({ ...row, selfNs });
}

const COLUMNS: readonly Column[] = [
  { key: 'kind', heading: 'Kind', text: ({ kind }) => kind },
  {
    key: 'count',
    heading: 'Count',
    text: ({ count }) => formatCount(count),
    note: ({ timed }) => (timed === undefined ? '' : `(${formatCount(timed)} timed)`),
  },
  {
    key: 'totalNs',
    heading: 'Total',
    hint: BUSY,
    text: (row) => timeOf(row.totalNs, row),
    note: ({ totalNs, intervalNs }) => formatMargin(totalNs, intervalNs),
  },
  {
    key: 'netNs',
    heading: 'Net, est.',
    hint: 'An estimate: the total, minus what timestamps added. Work that might have overlapped has none',
    text: (row) => timeOf(row.netNs, row),
  },
  {
    key: 'selfNs',
    heading: 'Self',
    hint: 'The total, minus the time of the zones inside',
    text: (row) => selfTimeOf(row.selfNs, row),
  },
  {
    key: 'shareNs',
    heading: 'GPU time',
    hint: 'The self time, or for a zone or a label the total, minus what timestamps added',
    text: (row) => selfTimeOf(row.shareNs, row),
  },
  {
    key: 'share',
    heading: 'Share',
    hint: 'The time to its left, as a share of all GPU time',
    text: formatShare,
  },
  {
    key: 'medianNs',
    heading: 'Median',
    hint: BUSY,
    text: (row) => formatQuantile(row.medianNs, row),
    run: ({ medianNs }) => medianNs,
  },
  {
    key: 'p95Ns',
    heading: 'p95',
    hint: BUSY,
    text: (row) => formatQuantile(row.p95Ns, row),
    run: ({ p95Ns }) => p95Ns,
  },
  {
    key: 'maxNs',
    heading: 'Max busy',
    hint: BUSY,
    text: (row) => formatQuantile(row.maxNs, row),
    run: () => 'longest',
  },
];

/** The columns in which some row has a figure. The time that a share stands for has none if it is the self time in every row. */
export function columnsFor({ measures }: Report, rows: readonly ShownRow[]): Column[] {
  const ofMeasures = measures.map(({ name, unit, help }): Column => ({
    key: name,
    heading: name[0].toUpperCase() + name.slice(1),
    hint: help,
    text: (row) => formatSum(figureOf(row, name), unit),
  }));
  return [...COLUMNS, ...ofMeasures].filter(({ key }) =>
    rows.some((row) => figureOf(row, key) !== undefined && (key !== 'shareNs' || row.shareNs !== row.selfNs)),
  );
}

/** Whether so many columns leave the names too little room, unless something else gives way. */
export function isWide(columns: readonly Column[]): boolean {
  return columns.length >= COLUMNS.length;
}
