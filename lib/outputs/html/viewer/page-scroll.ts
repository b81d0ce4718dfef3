// Scrolls the page, so that what the reader has asked for is in sight.

import type { Revealed, Store } from './store';

const timelineBox = (): DOMRect => document.getElementById('timeline-section')!.getBoundingClientRect();

function revealTimeline(): void {
  const { top, bottom } = timelineBox();
  scrollBy(0, Math.min(top, Math.max(0, bottom - innerHeight)));
}

function revealRow(takesFocus: boolean): void {
  document.querySelector('tr.under .distribution')?.scrollIntoView({ block: 'nearest' });
  const button = document.querySelector<HTMLElement>('tr.row[aria-selected="true"] button');
  button?.scrollIntoView({ block: 'nearest' });
  if (takesFocus) button?.focus();
}

/** The table, or what is in its place, may have been scrolled under the timeline. */
function revealTopOfPane(): void {
  const { top } = document.querySelector('#timeline-section + *')!.getBoundingClientRect();
  scrollBy(0, Math.min(0, top - Math.max(0, timelineBox().bottom)));
}

/** Each scroll waits for the next frame, by which the page has been rendered. */
export function scrollOnRequest(store: Store): void {
  const contents = ({ state: { tab, by, search, range, frame } }: Store): string =>
    JSON.stringify([tab, by, search, range, frame]);
  let shown = contents(store);
  store.events.addEventListener('state', () => {
    if (contents(store) !== shown) requestAnimationFrame(revealTopOfPane);
    shown = contents(store);
  });
  store.events.addEventListener('reveal', (event) => {
    const what = (event as CustomEvent<Revealed>).detail;
    requestAnimationFrame(() => (what === 'timeline' ? revealTimeline() : revealRow(what === 'row')));
  });
}
