// The table with its controls, and the panel of its selected row.

import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatDuration } from '../../../../util/text';
import { groupBy, showWholeTrace } from '../navigation';
import type { Store } from '../store';
import { arrangeRows } from '../table-rows';
import { columnsFor, isWide } from './columns';
import { useRenderOn, useStore } from './hooks';
import { RowPanel } from './row-panel';
import { ScopeNotes } from './scope-notes';
import { Choices } from './small-parts';
import { Table } from './table';

/** In a narrow window, the panel opens under its row instead of beside the table. */
const NARROW = matchMedia('(max-width: 1150px)');
const NARROW_FOR_WIDE_TABLE = matchMedia('(max-width: 1450px)');

function whyEmpty({ rows, scope, state, matches, report }: Store): string {
  if (rows.length > 0) {
    const elsewhere = matches?.spans.length && !state.highlight ? ', but the timeline has spans that do' : '';
    return `No row has "${state.search.trim()}" in its name${elsewhere}.`;
  }
  if (scope) return 'No zone is counted here. Choose a wider range, or another frame.';
  return report.groupings[state.by].notes.length > 0 ? '' : 'There are no zones. The warnings above say why.';
}

export function TablePane(): VNode {
  const store = useStore();
  const { report, state, scope } = store;
  const narrow = isWide(useMemo(() => columnsFor(report, store.rows), [store.rows]))
    ? NARROW_FOR_WIDE_TABLE
    : NARROW;
  useRenderOn(narrow, 'change');
  const rows = useMemo(
    () => arrangeRows(store.rows, state),
    [store.rows, state.search, state.sort, state.ascending],
  );
  const selected = rows.find(({ id }) => id === state.row);
  const described = selected ?? rows.at(0);
  const panel = described && <RowPanel key={`${state.by} ${described.id}`} row={described} />;
  return (
    <section id="table-pane" aria-label="Table">
      <div class="bar">
        <Choices
          label="Group by"
          names={report.groupings.map(({ by }) => by)}
          chosen={state.by}
          onChoose={(by) => groupBy(store, by)}
        />
        {scope && (
          <button
            id="scope"
            class="chip"
            title="Back to the whole trace"
            onClick={() => showWholeTrace(store)}
          >
            <span>
              {state.frame
                ? `Frame ${state.frame.frame}`
                : `Range of ${formatDuration(scope.range.endNs - scope.range.startNs)}`}
            </span>{' '}
            ×
          </button>
        )}
      </div>
      <p id="table-notes" class="muted">
        {scope && <ScopeNotes scope={scope} />}
        {report.groupings[state.by].notes.join(' ')}
      </p>
      {rows.length === 0 ? (
        <p class="empty">{whyEmpty(store)}</p>
      ) : (
        <div class={narrow.matches ? '' : 'beside'}>
          <Table rows={rows} selected={selected} under={narrow.matches ? panel : undefined} />
          {!narrow.matches && panel}
        </div>
      )}
    </section>
  );
}
