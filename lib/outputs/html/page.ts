// The HTML of the report. Text from the trace is never put into the markup. It goes into the payload, and the script
// inserts it as text nodes.

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Write } from '../../util/write';
import { STYLE } from './style';

const BODY = `
<header>
  <h1 id="title">GPU trace</h1>
  <p id="facts">Loading…</p>
  <noscript>This report needs JavaScript.</noscript>
</header>
<main>
  <ul id="warnings" aria-label="Warnings"></ul>
  <ul id="findings" aria-label="Findings"></ul>
  <section aria-labelledby="timeline-heading">
    <div class="bar">
      <h2 id="timeline-heading">Timeline</h2>
      <output id="matches" for="search"></output>
      <input id="search" type="search" placeholder="Search zones ( / )" aria-label="Search zones" autocomplete="off">
      <button id="zoom-out" aria-label="Zoom out">−</button>
      <button id="zoom-in" aria-label="Zoom in">+</button>
      <button id="zoom-all">Show all</button>
    </div>
    <div id="timeline" tabindex="0" role="application" aria-label="Timeline" aria-describedby="keys">
      <canvas></canvas><div></div>
    </div>
    <p id="keys">Scroll or <kbd>+</kbd> <kbd>−</kbd> to zoom, drag or <kbd>A</kbd> <kbd>D</kbd> to pan, click or arrow keys
      to select, double-click or <kbd>Enter</kbd> to fit a zone, <kbd>0</kbd> to show all.</p>
    <p id="selection" aria-live="polite"></p>
  </section>
  <div class="columns">
    <section aria-labelledby="table-heading">
      <h2 id="table-heading">Zones</h2>
      <div class="scroller"><table id="table"><thead><tr></tr></thead><tbody></tbody></table></div>
      <button id="more" hidden></button>
    </section>
    <section id="distribution" aria-labelledby="distribution-heading">
      <h2 id="distribution-heading">Distribution</h2>
      <div></div>
    </section>
  </div>
</main>
<div id="tooltip" hidden></div>`;

export function writePage(write: Write, payload: string): void {
  // scripts/bundle.js makes this file from the folder viewer/.
  const script = readFileSync(join(__dirname, 'viewer.js'), 'utf8');
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  write(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hash(script)}; style-src ${hash(STYLE)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>GPU trace</title>
<style>${STYLE}</style>${BODY}
<script id="payload" type="application/octet-stream">`);
  write(payload);
  write(`</script>\n<script>${script}</script>\n</html>\n`);
}
