import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Target } from '../../data';
import { follow } from '../follow';
import { useStore } from './hooks';

const FIRST_ENTRIES = 6;

function Text({ target, children }: { target: Target | undefined; children: string }): VNode {
  const store = useStore();
  if (!target) return <>{children}</>;
  return (
    <button class="link" onClick={() => follow(store, target)}>
      {children}
    </button>
  );
}

/** The ranked list of what to do. */
export function AdviceList(): VNode {
  const { advice } = useStore().report;
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? advice : advice.slice(0, FIRST_ENTRIES);
  return (
    <>
      <ol id="advice" aria-label="What to fix">
        {shown.map(({ gain, message, remedy, place, target, placeTarget }) => (
          <li>
            <strong class="gain">{gain}</strong>
            <p>
              <span class="message">
                <Text target={target}>{message}</Text>
              </span>{' '}
              <span class="remedy muted">{remedy}</span>
            </p>
            <span class="place">
              <Text target={placeTarget}>{place}</Text>
            </span>
          </li>
        ))}
      </ol>
      {shown.length < advice.length && (
        <button id="more-advice" class="link" onClick={() => setShowsAll(true)}>
          Show all {advice.length}
        </button>
      )}
    </>
  );
}
