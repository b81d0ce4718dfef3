import type { VNode } from 'preact';
import type { FindingData } from '../../data';
import { follow } from '../navigation';
import { useStore } from './hooks';
import { SmallTable } from './small-parts';

/** With `leads`, the message's first clause stands out. */
export function Finding({
  finding: { message, links },
  leads,
}: {
  finding: FindingData;
  leads?: boolean;
}): VNode {
  const store = useStore();
  const end = leads ? Math.max(0, message.search(/[:.] /)) : 0;
  return (
    <>
      <span class="message">
        {end > 0 && <strong>{message.slice(0, end)}</strong>}
        {message.slice(end)}
      </span>{' '}
      {links.map(({ label, target }) => (
        <button class="link" onClick={() => follow(store, target)}>
          {label}
        </button>
      ))}
    </>
  );
}

export function Findings(): VNode {
  const { findings, counterTables } = useStore().report;
  return (
    <section id="findings" aria-label="Findings">
      {findings.length === 0 && (
        <p class="empty">There are no findings, because the trace has no timed GPU work.</p>
      )}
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
