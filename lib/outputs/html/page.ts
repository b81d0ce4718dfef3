// The HTML of the report. Text from the trace is never put into the markup. It goes into the payload, and the script
// inserts it as text nodes.

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Write } from '../../util/write';
import { REPORT_STYLE } from './report-style';
import { BASE_STYLE } from './style';

const STYLE = BASE_STYLE + REPORT_STYLE;

/** The payload is written in pieces, to save memory. A multiple of 3 bytes needs no padding in base64. */
const PIECE_BYTES = 3 * 16_384;

/** It comes first in the file, so that it runs even if the rest is missing. */
const CHECK_FOR_END = `
addEventListener('DOMContentLoaded', () => {
  if (!document.getElementById('end')) document.getElementById('status').textContent =
    'This report cannot be shown, because its file was cut short. Copy it again, or make it again with gpu-tracer report.';
});`;

export function writePage(write: Write, payload: Buffer): void {
  // scripts/bundle.js makes this file from the folder viewer/.
  const script = readFileSync(join(__dirname, 'viewer.js'), 'utf8');
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  write(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hash(CHECK_FOR_END)} ${hash(script)}; style-src ${hash(STYLE)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>GPU trace</title>
<p id="status" role="status">Loading… <noscript>This report needs JavaScript.</noscript></p>
<script>${CHECK_FOR_END}</script>
<style>${STYLE}</style>
<div id="app"></div>
<script id="payload" type="application/octet-stream">`);
  for (let at = 0; at < payload.length; at += PIECE_BYTES)
    write(payload.toString('base64', at, at + PIECE_BYTES));
  write(`</script>\n<script>${script}</script>\n<template id="end"></template>\n</html>\n`);
}
