// An HTML file that has no script, and asks nothing of the network.

import { createHash } from 'node:crypto';
import { printable } from '../../util/text';
import { BASE_STYLE } from './style';

const PLAIN_STYLE = `
body > h2 { margin: 24px 0 4px; }
.notes { padding: 8px 12px 8px 28px; border-radius: 6px; background: var(--warning); }
`;

/** Every text from a trace goes through this. */
export const escapeHtml = (text: string): string =>
  printable(text).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

export function notesList(notes: string[]): string {
  return notes.length > 0
    ? `<ul class="notes">${notes.map((text) => `<li>${escapeHtml(text)}</li>`).join('')}</ul>`
    : '';
}

export function htmlPage(title: string, ownStyle: string, body: string): string {
  const style = BASE_STYLE + PLAIN_STYLE + ownStyle;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${createHash('sha256').update(style).digest('base64')}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${style}</style>
${body}
</html>
`;
}
