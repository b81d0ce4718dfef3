import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatCount } from '../../../../util/text';
import { showRow } from '../navigation';
import { mayNest, sumOfRows } from '../row-sums';
import type { SortKey } from '../state';
import { figureOf, HOST_SECTION, type ShownRow } from '../table-rows';
import { type Column, columnsFor, isWide } from './columns';
import { useStore } from './hooks';
import { Swatch } from './small-parts';

/** How many rows of each section are shown at first, and by what factor "Show more" raises that. */
const FIRST_ROWS = 20;
const MORE_ROWS = 10;

const SECTION_TITLES = [
  'GPU work',
  "The program's zones",
  'Labels and submissions, which enclose the work',
  'On the host',
];

function Heading({ sortKey, heading, hint }: { sortKey: SortKey; heading: string; hint?: string }): VNode {
  const store = useStore();
  const { sort, ascending } = store.state;
  const isSorted = sort === sortKey;
  const onClick = (): void =>
    store.update({
      sort: sortKey,
      ascending: isSorted ? !ascending : sortKey === 'name' || sortKey === 'kind',
    });
  return (
    <th
      scope="col"
      class={sortKey}
      aria-sort={isSorted ? (ascending ? 'ascending' : 'descending') : undefined}
    >
      <button title={hint} onClick={onClick}>
        {heading}
      </button>
    </th>
  );
}

interface RowProps {
  row: ShownRow;
  columns: readonly Column[];
  isSelected: boolean;
  /** Tab stops at one row only. The arrow keys reach the others. */
  isTabStop: boolean;
}

function Row({ row, columns, isSelected, isTabStop }: RowProps): VNode {
  const store = useStore();
  const { id, name, kernels, shared, share } = row;
  const tabIndex = isTabStop ? 0 : -1;
  const onClick = ({ target }: MouseEvent): void => {
    const column = columns[(target as HTMLElement).closest<HTMLTableCellElement>('td, th')!.cellIndex - 1];
    showRow(store, id, column?.run?.(row) ?? row.medianNs);
    store.reveal('panel');
  };
  return (
    <tr class="row" aria-selected={isSelected} onClick={onClick}>
      <th scope="row" class="name">
        <button title={name} tabIndex={tabIndex}>
          {store.state.by === 0 && row.section !== HOST_SECTION && <Swatch color={store.colors.ofRow[id]} />}
          {name}
          {kernels && <span class="muted">, {formatCount(kernels)} kernels</span>}
          {shared && <span class="muted">, {formatCount(shared)} shared</span>}
        </button>
      </th>
      {columns.map(({ key, text, note, run }) => (
        <td class={key} style={key === 'share' ? { '--share': `${100 * (share ?? 0)}%` } : undefined}>
          {run && text(row) ? (
            <button class="quiet-link" tabIndex={tabIndex}>
              {text(row)}
            </button>
          ) : (
            text(row)
          )}
          {note?.(row) && <span class="note"> {note(row)}</span>}
        </td>
      ))}
    </tr>
  );
}

/** Sums up `rows`, which include those that are not shown yet. */
function SumRow({ rows, columns }: { rows: ShownRow[]; columns: readonly Column[] }): VNode {
  const store = useStore();
  const { report, state } = store;
  const nested = useMemo(() => mayNest(store, rows), [store.rows, state.search]);
  const sums = sumOfRows(report, rows, nested) as ShownRow;
  return (
    <tr
      class="sum"
      title={nested ? 'These may lie inside each other. To add them up, group by zone.' : undefined}
    >
      <th scope="row">
        All {formatCount(rows.length)} {state.search.trim() === '' ? 'rows' : 'rows found'}
      </th>
      {columns.map(({ key, text }) => (
        <td class={key}>{figureOf(sums, key) === undefined ? '' : text(sums)}</td>
      ))}
    </tr>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const row = (event.target as HTMLElement).closest('tr.row');
  if (!step || !row) return;
  event.preventDefault();
  const rows = [...(event.currentTarget as HTMLElement).querySelectorAll('tr.row')];
  rows[rows.indexOf(row) + step]?.querySelector('button')!.focus();
}

interface TableProps {
  rows: ShownRow[];
  selected: ShownRow | undefined;
  /** What to show under the selected row. */
  under: VNode | undefined;
}

export function Table({ rows, selected, under }: TableProps): VNode {
  const { state, report } = useStore();
  const [limit, setLimit] = useState(FIRST_ROWS);
  const columns = columnsFor(report, rows);
  const wide = (content: VNode | string): VNode => <td colSpan={columns.length + 1}>{content}</td>;
  const section = (title: string, index: number): VNode | false => {
    const own = rows.filter((row) => row.section === index);
    const shown = own.filter((row, i) => i < limit || row === selected);
    const hasTitle = state.by === 0 || index === HOST_SECTION;
    // With other keys than the name, all sections on the GPU are work.
    const summed = hasTitle
      ? own
      : index === rows[0].section
        ? rows.filter((row) => row.section !== HOST_SECTION)
        : [];
    return (
      own.length > 0 && (
        <tbody key={index}>
          {hasTitle && <tr class="section">{wide(title)}</tr>}
          {summed.length > 1 && index !== HOST_SECTION && <SumRow rows={summed} columns={columns} />}
          {shown.flatMap((row) => [
            <Row
              key={row.id}
              row={row}
              columns={columns}
              isSelected={row === selected}
              isTabStop={row === (selected ?? rows[0])}
            />,
            ...(under && row === selected
              ? [
                  <tr key="under" class="under">
                    {wide(under)}
                  </tr>,
                ]
              : []),
          ])}
          {shown.length < own.length && (
            <tr class="more">
              {wide(
                <button class="link" onClick={() => setLimit(limit * MORE_ROWS)}>
                  Show more of the {formatCount(own.length)} rows
                </button>,
              )}
            </tr>
          )}
        </tbody>
      )
    );
  };
  const { by } = report.groupings[state.by];
  return (
    <table
      id="table"
      class={[state.by === 0 && 'by-name', isWide(columns) && 'wide'].filter(Boolean).join(' ')}
      onKeyDown={moveFocus}
    >
      <thead>
        <tr>
          <Heading sortKey="name" heading={by[0].toUpperCase() + by.slice(1).replaceAll(',', ' / ')} />
          {columns.map(({ key, heading, hint }) => (
            <Heading sortKey={key} heading={heading} hint={hint} />
          ))}
        </tr>
      </thead>
      {SECTION_TITLES.map(section)}
    </table>
  );
}
