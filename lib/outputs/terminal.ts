// Colour and line breaks for a terminal.

import { displayWidth } from '../util/display-width';
import { sum } from '../util/sum';
import { printable } from '../util/text';

export type Style = Record<'bold' | 'dim' | 'figure' | 'place' | 'warning', (text: string) => string>;

export interface Terminal {
  readonly width: number;
  readonly style: Style;
  /** It is a file or a pipe. */
  readonly isLog: boolean;
}

/** Lines are no longer than this, also in a file or a wider window. */
export const MAX_WIDTH = 100;
const MIN_WIDTH = 72;

const same = (text: string): string => text;
export const PLAIN: Style = { bold: same, dim: same, figure: same, place: same, warning: same };

const painter = (code: number) => (text: string) => `\x1b[${code}m${text}\x1b[0m`;
const COLORED: Style = {
  bold: painter(1),
  dim: painter(2),
  figure: painter(32),
  place: painter(36),
  warning: painter(33),
};

/** Node's hasColors() heeds NO_COLOR and TERM. */
export function terminalOf(stream: NodeJS.WriteStream): Terminal {
  return {
    width: Math.max(MIN_WIDTH, Math.min(MAX_WIDTH, stream.columns || MAX_WIDTH)),
    style: stream.isTTY && stream.hasColors() ? COLORED : PLAIN,
    isLog: !stream.isTTY,
  };
}

/** Breaks a text at its spaces. A word that is longer than a line, such as a path, stays whole. */
export function wrapText(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text === '' ? [] : text.split(' ')) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && displayWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return lines;
}

/** In a log, a warning stays on one line, so that a search finds it. */
export function wrapWarnings(warnings: readonly string[], { width, style, isLog }: Terminal): string[] {
  return warnings
    .flatMap((text) => wrapText(`Warning: ${printable(text)}`, isLog ? Infinity : width))
    .map(style.warning);
}

/** How many lines of a window a text takes. */
export function heightOf(text: string, width: number): number {
  return sum(
    text
      .trimEnd()
      .split('\n')
      .map((line) => Math.ceil(displayWidth(line) / width) || 1),
  );
}

/** Cuts a text into lines, wherever they are full. */
export function breakWord(text: string, width: number): string[] {
  const lines = [''];
  for (const character of text) {
    if (displayWidth(lines.at(-1)! + character) > width) lines.push('');
    lines[lines.length - 1] += character;
  }
  return lines;
}
