import type { VNode } from 'preact';
import type { FindingData } from '../../data';
import { follow } from '../follow';
import { useStore } from './hooks';
import { SmallTable } from './small-parts';

/** With `leads`, the message's first clause stands out. */
function Finding({ finding: { message, links }, leads }: { finding: FindingData; leads?: boolean }): VNode {
  const store = useStore();
  const end = leads ? Math.max(0, message.search(/[:.] /)) : 0;
  return (
    <span class="finding">
      <span class="message">
        {end > 0 && <strong>{message.slice(0, end)}</strong>}
        {message.slice(end)}
      </span>{' '}
      {links.map(({ label, target }) => (
        <button class="link" onClick={() => follow(store, target)}>
          {label}
        </button>
      ))}
    </span>
  );
}

export function Verdict(): VNode | null {
  const { verdict } = useStore().report;
  return (
    verdict && (
      <p id="verdict">
        <Finding finding={verdict} leads />
      </p>
    )
  );
}

export function Outlier(): VNode | null {
  const { outlier } = useStore().report;
  return (
    outlier && (
      <p id="outlier">
        <Finding finding={outlier} leads />
      </p>
    )
  );
}

/** The verdict is here unless it stands at the top of the page, for want of advice. */
export function Findings(): VNode {
  const { advice, findings, counterTables } = useStore().report;
  return (
    <section id="findings" aria-label="Findings">
      {findings.length === 0 && (
        <p class="empty">There are no findings, because the trace has no timed GPU work.</p>
      )}
      {advice.length > 0 && <Verdict />}
      <ul>
        {findings.map((finding) => (
          <li>
            <Finding finding={finding} />
          </li>
        ))}
      </ul>
      {counterTables.map(([heading, ...rows]) => (
        <SmallTable heading={heading} rows={rows} />
      ))}
    </section>
  );
}
