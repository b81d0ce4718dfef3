// A diff as one HTML file, with the two sides next to each other. It has no script, and asks nothing of the network.

import { escapeHtml, htmlPage, notesList } from '../html/plain-page';
import { formatDuration } from '../../util/text';
import { formatRunCount } from '../../analysis/diff/causes';
import { OTHERS_HEADING, partLines, summaryOf, tablesOf, type TableRow } from './cells';
import { elapsedLines } from './elapsed';
import { metricRowsOf, METRICS_HEADING, METRICS_TITLE } from './gpu-metrics';
import type { Amount } from '../../analysis/diff/input';
import type { Change, Diff, SideFacts } from '../../analysis/diff/types';

/** The bars of "before" grow to the left, and those of "after" to the right. */
export const DIFF_STYLE = `
h1::first-letter, h2::first-letter { text-transform: uppercase; }
.slower { color: var(--bad); font-weight: 600; }
.faster { color: var(--good); font-weight: 600; }
.before { --side: var(--muted); }
.after { --side: var(--accent); }
.cards { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 12px; margin: 14px 0; }
.card { padding: 10px 14px; border-top: 3px solid var(--side); background: var(--panel); overflow-wrap: anywhere; }
.dots { display: flex; gap: 10px; margin-top: 6px; color: var(--muted); font-size: 12px; white-space: nowrap; }
.dots svg { flex: 1; min-width: 0; height: 16px; overflow: visible; fill: var(--side); fill-opacity: 0.6; }
.changes > * > tr > * { vertical-align: top; }
.changes > * > tr > :nth-child(2), th.after { text-align: left; }
.changes > tbody > tr > th { width: 38%; min-width: 150px; max-width: 0; white-space: normal; overflow-wrap: anywhere; }
.changes p { font-size: 12px; font-weight: normal; }
.with-total > tbody > :first-child > * { background: var(--panel); font-weight: 600; }
td.before, td.after { width: 20%; }
.bar { display: flex; gap: 6px; align-items: center; }
.before .bar { flex-direction: row-reverse; }
.bar span { min-width: 4.4em; }
.after .bar span { text-align: left; }
.bar svg { flex: 1; width: 0; min-width: 24px; height: 12px; fill: var(--side); }
.before .bar svg { transform: scaleX(-1); }
.metrics > * > tr > :is(:nth-child(2), :last-child) { text-align: left; white-space: normal; }
.metrics > tbody > tr > th { white-space: normal; overflow-wrap: anywhere; }
summary { cursor: pointer; }
details table { position: relative; margin: 4px 0; font-size: 12px; }
`;

const SIDES = ['before', 'after'] as const;
const MAX_COMMANDS = 3;

const percentOf = (ns: number, mostNs: number): string =>
  `${((100 * Math.max(0, ns)) / (mostNs || 1)).toFixed(2)}%`;

/** One dot for each file of a side, on a scale that both sides share. */
function dots({ totalsNs }: SideFacts, allNs: number[]): string {
  const [leastNs, mostNs] = [Math.min(...allNs), Math.max(...allNs)];
  const circles = totalsNs.map(
    (ns) =>
      `<circle cx="${percentOf(ns - leastNs, mostNs - leastNs)}" cy="8" r="4"><title>${formatDuration(ns)}</title></circle>`,
  );
  return `<p class="dots"><span>${formatDuration(leastNs)}</span><svg role="img" aria-label="The total of each run">${circles.join('')}</svg><span>${formatDuration(mostNs)}</span></p>`;
}

function sideCard({ sides, total }: Diff, side: (typeof SIDES)[number]): string {
  const { title, commands, device, totalsNs } = sides[side];
  const allNs = [...sides.before.totalsNs, ...sides.after.totalsNs];
  const runs = totalsNs.length > 1 ? `, one of ${totalsNs.length} runs` : '';
  const facts = [...commands.slice(0, MAX_COMMANDS), device].map(
    (text) => `<p class="muted">${escapeHtml(text)}</p>`,
  );
  return `<section class="card ${side}"><h2>${side}: ${formatDuration(total[`${side}Ns`])}</h2>
<p>${escapeHtml(title)}${runs}</p>${facts.join('')}${allNs.length > 2 ? dots(sides[side], allNs) : ''}</section>`;
}

function shapeTable({ shapes = [] }: Partial<Change>): string {
  if (shapes.every(({ shape }) => shape === '')) return '';
  const cell = ({ count, ns }: Amount): string =>
    `<td>${count > 0 ? `${formatRunCount(count)} × ${formatDuration(ns / count)}` : ''}</td>`;
  const rows = shapes.map(
    ({ shape, before, after }) =>
      `<tr><th scope="row">${escapeHtml(shape)}</th>${cell(before)}${cell(after)}</tr>`,
  );
  return `<table><thead><tr><th>shape</th><th>before</th><th>after</th></tr></thead><tbody>${rows.join('')}</tbody></table>`;
}

function tableRow({ cells, change }: TableRow, mostNs: number): string {
  const [name, word, before, after, difference, runs, ratio, interval, why] = cells.map(escapeHtml);
  const bar = (side: (typeof SIDES)[number], time: string): string =>
    `<td class="${side}"><div class="bar"><span>${time}</span><svg aria-hidden="true"><rect width="${percentOf(change[`${side}Ns`], mostNs)}" height="100%"/></svg></div></td>`;
  const shapes = shapeTable(change);
  const title = shapes ? `<details><summary>${name}</summary>${shapes}</details>` : name;
  const tone = word === 'slower' || word === 'faster' ? word : 'muted';
  return `<tr><th scope="row">${title}<p class="muted">${why}</p></th><td class="${tone}">${word}</td>
${bar('before', before)}${bar('after', after)}<td>${difference}</td><td>${runs}</td><td>${ratio}<p class="muted">${interval}</p></td></tr>`;
}

function table(rows: TableRow[], className: string): string {
  const mostNs = rows.reduce((most, { change }) => Math.max(most, change.beforeNs, change.afterNs), 0);
  return `<table class="${className}"><thead><tr><th>name</th><th>verdict</th><th class="before">before</th><th class="after">after</th>
<th>change</th><th>runs</th><th>each run, 95%</th></tr></thead>
<tbody>${rows.map((row) => tableRow(row, mostNs)).join('\n')}</tbody></table>`;
}

function metricsTable(rows: TableRow[]): string {
  const lines = metricRowsOf(rows).map((cells) => {
    const [name, ...figures] = cells.map(escapeHtml);
    return `<tr><th scope="row">${name}</th>${figures.map((text) => `<td>${text}</td>`).join('')}</tr>`;
  });
  if (lines.length === 0) return '';
  const heading = METRICS_HEADING.map((text) => `<th>${text}</th>`).join('');
  return `<h2>${METRICS_TITLE}</h2><table class="metrics"><thead><tr>${heading}</tr></thead>
<tbody>${lines.join('\n')}</tbody></table>`;
}

export function formatDiffHtml(diff: Diff): string {
  const [rows, others] = tablesOf(diff);
  const { refusal, total } = diff;
  const [name, , , , , , ratio] = rows.at(0)?.cells ?? [];
  const verdict = total.verdict === 'same' ? 'the same' : total.verdict;
  const isHostSlower = diff.elapsed?.verdict === 'slower' && total.verdict !== 'slower';
  const ofTotal = isHostSlower ? 'the time that passed: slower' : `${name}: ${verdict}, ${ratio}`;
  const body = `<h1 class="${isHostSlower ? 'slower' : total.verdict}">${refusal ? 'These runs cannot be compared' : ofTotal}</h1>
${[summaryOf(diff), ...elapsedLines(diff), ...partLines(diff)].map((line) => `<p>${escapeHtml(line)}</p>`).join('\n')}
${notesList([...(refusal ? [refusal] : []), ...diff.warnings])}
${refusal ? '' : `<div class="cards">${SIDES.map((side) => sideCard(diff, side)).join('\n')}</div>`}
${refusal ? '' : table(rows, 'changes with-total')}
${others.length > 0 ? `<h2>${OTHERS_HEADING}</h2>${table(others, 'changes')}` : ''}
${metricsTable([...rows, ...others])}`;
  return htmlPage('GPU time, before and after', DIFF_STYLE, body);
}
