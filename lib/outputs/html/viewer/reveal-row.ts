import type { Revealed, Store } from './store';

/** Scrolls the page to the table's selected row when a link asks for that. */
export function listenToReveals({ events }: Store): void {
  events.addEventListener('reveal', (event) => {
    const what = (event as CustomEvent<Revealed>).detail;
    if (what !== 'row' && what !== 'panel') return;
    // The table has been rendered by the next frame.
    requestAnimationFrame(() => {
      document.querySelector('tr.under .distribution')?.scrollIntoView({ block: 'nearest' });
      const button = document.querySelector<HTMLElement>('tr.row[aria-selected="true"] button');
      button?.scrollIntoView({ block: 'nearest' });
      if (what === 'row') button?.focus();
    });
  });
}
