import type { VNode } from 'preact';
import { describeFrame, describeGap, type Description, describeSpan, describeStrip } from '../describe';
import { NONE, trackOf, typeOf } from '../model';
import { showFrame, showInTable } from '../navigation';
import { frameFacts } from '../scope';
import type { Store } from '../store';
import { useStore } from './hooks';

/** Besides its row in the table that is open, a zone links to its rows by these keys. */
const LINKED_KEYS = ['zone', 'line'];

function describeSelection({ report, state: { span, gap, strip, frame } }: Store): Description | undefined {
  if (span !== NONE) return describeSpan(report, span);
  if (strip) return describeStrip(report, strip);
  return gap ? describeGap(report, gap) : frame && describeFrame(report, frame);
}

/** The links from a zone back to its rows and its frame. */
function ZoneLinks({ span }: { span: number }): VNode | null {
  const store = useStore();
  const { report, state } = store;
  const { rows } = typeOf(report, span);
  if (rows.length === 0 || report.spans.count[span] > 1) return null;
  const own = rows[state.by] === NONE ? 0 : state.by;
  const frame = { process: report.tracks[trackOf(report, span)].process, frame: report.spans.frame[span] };
  const hasFrame =
    frame.frame > 0 &&
    report.frames.some(({ process }) => process === frame.process) &&
    frameFacts(report, frame);
  return (
    <span class="links">
      <button class="link" onClick={() => showInTable(store, own, rows[own])}>
        Show its row
      </button>
      {report.groupings.map(({ by, rows: all }, index) => {
        const row = all[rows[index]];
        return (
          LINKED_KEYS.includes(by) &&
          row?.section === 0 && (
            <button class="link" title={row.name} onClick={() => showInTable(store, index, rows[index])}>
              {by} {row.name}
            </button>
          )
        );
      })}
      {hasFrame && (
        <button class="link" onClick={() => showFrame(store, frame)}>
          frame {frame.frame}
        </button>
      )}
    </span>
  );
}

export function Selection(): VNode {
  const store = useStore();
  const description = describeSelection(store);
  if (!description) {
    return (
      <div id="selection" class="muted" aria-live="polite">
        {store.report.spans.length === 0
          ? 'The timeline is empty. The warnings above say why.'
          : 'Click a zone or a gap, or drag to measure a range. Ctrl + wheel or W S zooms, and dragging the ruler or A D pans.'}
      </div>
    );
  }
  const details = description.details.map((detail) => detail.replace(/\.$/, '')).join(' · ');
  return (
    <div id="selection" aria-live="polite">
      <p class="first-line">
        <strong>{description.figure}</strong>{' '}
        <span class="name" title={description.name}>
          {description.name}
        </span>{' '}
        {store.state.span !== NONE && <ZoneLinks span={store.state.span} />}
      </p>
      <p class="details muted" title={details}>
        {details}
      </p>
    </div>
  );
}
