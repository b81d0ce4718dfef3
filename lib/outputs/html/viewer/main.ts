// The script of the HTML report, which executes in the browser. scripts/bundle.js bundles it, and page.ts embeds the
// result.

import { formatCount, printable } from '../../../util/text';
import { showDistribution } from './distribution';
import { byId, element } from './dom';
import { decodeReport, type Report } from './model';
import { Matches } from './search';
import { Table } from './table';
import { readTheme } from './theme';
import { Timeline } from './timeline';

function showText({ title, facts, findings, warnings }: Report): void {
  document.title = byId('title').textContent = printable(title, 300);
  byId('facts').textContent = facts.map((fact) => printable(fact, 200)).join(' · ');
  for (const [id, lines] of Object.entries({ findings, warnings })) {
    for (const line of lines) byId(id).append(element('li', '', printable(line, 1000)));
  }
}

function connectSearch(report: Report, timeline: Timeline, table: Table): void {
  const input = byId<HTMLInputElement>('search');
  let matches: Matches | undefined;
  input.addEventListener('input', () => {
    matches = input.value ? new Matches(report, input.value) : undefined;
    timeline.setMatches(matches);
    table.setFilter(matches?.zoneTypes);
    const zones = report.zoneTypes.reduce(
      (sum, { count }, i) => sum + (matches?.zoneTypes[i] ? count : 0),
      0,
    );
    byId('matches').textContent = matches
      ? `${formatCount(zones)} found${zones ? '; Enter goes to the next' : ''}`
      : '';
  });
  input.addEventListener('keydown', ({ key, shiftKey }) => {
    if (key === 'Enter' && matches) timeline.select(matches.next(timeline.selected, shiftKey ? -1 : 1), true);
  });
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
}

async function main(): Promise<void> {
  const payload = byId('payload');
  const report = await decodeReport(payload.textContent);
  payload.remove();
  showText(report);

  const select = (zoneType: number): void => {
    if (report.zoneTypes[zoneType].count === 0) return;
    table.setSelected(zoneType);
    showDistribution(report.zoneTypes[zoneType]);
  };
  const theme = readTheme(report.zoneTypes);
  const table = new Table(report.zoneTypes, theme, select);
  const timeline = new Timeline(report, theme, select);
  if (table.first !== undefined) select(table.first);
  connectSearch(report, timeline, table);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
    const changed = readTheme(report.zoneTypes);
    table.setTheme(changed);
    timeline.setTheme(changed);
  });
  document.body.dataset.ready = 'true';
}

main().catch((error: unknown) => {
  byId('facts').textContent =
    `This report cannot be shown: ${String(error)}. Export it again, or use a newer browser.`;
});
