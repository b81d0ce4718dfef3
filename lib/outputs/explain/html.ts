// An explanation as one HTML file, with the roofline and all of the source.

import type { Explanation, Limit } from '../../analysis/limits/types';
import { formatAmount, formatPercent, shortName } from '../../util/text';
import { escapeHtml, htmlPage, notesList } from '../html/plain-page';
import { PICTURE_STYLE, rooflinePicture } from './roofline-picture';
import {
  cellOf,
  columnsOf,
  countsSentence,
  dispatchSentence,
  headingOf,
  headline,
  metricsSentence,
  noLimitSentence,
  rooflineSentence,
  titleOf,
} from './sentences';

const STYLE = `${PICTURE_STYLE}
body > p, li { max-width: 80ch; margin-top: 6px; }
ol { margin: 0; padding-left: 20px; }
a { color: inherit; }
.remedy { color: var(--good); }
.source { font-size: 12px; }
.source td { padding: 0 8px; border: 0; }
.source td:last-child { width: 100%; text-align: left; white-space: pre-wrap; overflow-wrap: anywhere; font-family: ui-monospace, monospace; }
.source svg { width: 80px; height: 10px; fill: var(--accent); }
.source .named { background: var(--selected); }
.source :target { outline: 2px solid var(--accent); }
`;

const paragraph = (text: string, className = ''): string =>
  text ? `<p class="${className}">${escapeHtml(text)}</p>` : '';

function limitItem(limit: Limit): string {
  const title = escapeHtml(titleOf(limit));
  const heading = limit.lines.length > 0 ? `<a href="#line${limit.lines[0]}">${title}</a>` : title;
  return `<li><h3>${heading}</h3>${paragraph(limit.evidence)}${paragraph(limit.remedy, 'remedy')}</li>`;
}

function sourceTable({ wgsl, lines, limits, shareOf }: Explanation): string {
  const [columns, byNumber] = [columnsOf(lines), new Map(lines.map((line) => [line.line, line]))];
  const named = new Set(limits.flatMap((limit) => limit.lines));
  const rows = wgsl.split(/\r?\n/).map((source, index) => {
    const [number, line] = [index + 1, byNumber.get(index + 1)];
    const cells = [
      line?.share
        ? `<svg aria-hidden="true"><rect width="${(100 * line.share).toFixed(1)}%" height="10"/></svg>`
        : '',
      line?.share ? formatPercent(line.share) : '',
      line ? formatAmount(line.runs) : '',
      ...columns.map((name) => (line ? cellOf(line, name) : '')),
      `<span class="muted">${number}</span>`,
      escapeHtml(source.replaceAll('\t', '  ')),
    ];
    return `<tr id="line${number}"${named.has(number) ? ' class="named"' : ''}><td>${cells.join('</td><td>')}</td></tr>`;
  });
  const headings = ['runs', ...columns.map(headingOf), 'line', ''].map((heading) => `<th>${heading}</th>`);
  return `<table class="source"><thead><tr><th colspan="2">${shareOf}</th>${headings.join('')}</tr></thead><tbody>${rows.join('\n')}</tbody></table>`;
}

export function formatExplanationHtml(explanation: Explanation): string {
  const { name, limits, warnings } = explanation;
  const body = `<h1>${escapeHtml(headline(explanation))}</h1>
${paragraph(dispatchSentence(explanation))}${paragraph(countsSentence(explanation))}
${notesList([...warnings])}
<h2>Roofline</h2>
${paragraph(rooflineSentence(explanation))}${paragraph(metricsSentence(explanation))}${rooflinePicture(explanation)}
<h2>Limits</h2>
${paragraph(noLimitSentence(explanation))}<ol>${limits.map(limitItem).join('\n')}</ol>
<h2>Source</h2>
${sourceTable(explanation)}`;
  return htmlPage(escapeHtml(`Why ${shortName(name)} is slow`), STYLE, body);
}
