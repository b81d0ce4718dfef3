import type { Advice } from '../../analysis/advice/types';
import { displayWidth } from '../../util/display-width';
import { breakWord, PLAIN, type Style, wrapText } from '../terminal';
import { gainText, messageText, placeText } from './advice-cells';

const MAX_PLACE_WIDTH = 30;

const padded = (text: string, width: number): string =>
  text + ' '.repeat(Math.max(0, width - displayWidth(text)));

/** A long file name loses its start, because its end has the line. */
function shortPlace(place: string): string {
  const characters = [...place];
  while (displayWidth(characters.join('')) > MAX_PLACE_WIDTH) characters.splice(0, 2, '…');
  return characters.join('');
}

/** The ranked list. The first `remedies` entries also say what to do. */
export function adviceLines(
  advice: readonly Advice[],
  remedies: number,
  width: number,
  style: Style = PLAIN,
): string[] {
  const rows = advice.map((each, i) => [
    `${i + 1}`,
    gainText(each),
    messageText(each),
    shortPlace(placeText(each)),
  ]);
  const [rankWidth, gainWidth, longest, placeWidth] = [0, 1, 2, 3].map((column) =>
    Math.max(0, ...rows.map((row) => displayWidth(row[column]))),
  );
  const indent = ' '.repeat(rankWidth + gainWidth + 4);
  const messageWidth = Math.min(longest, width - indent.length - (placeWidth && placeWidth + 2));
  return rows.flatMap(([rank, gain, message, place], i) => {
    const [first, ...rest] = wrapText(message, messageWidth).flatMap((line) => breakWord(line, messageWidth));
    const start = `${style.bold(rank.padStart(rankWidth))}  ${style.figure(padded(gain, gainWidth))}  `;
    const remedy = i < remedies ? wrapText(advice[i].remedy, width - indent.length).map(style.dim) : [];
    return [
      start + (place ? `${padded(first, messageWidth)}  ${style.place(place)}` : first),
      ...[...rest, ...remedy].map((line) => indent + line),
    ];
  });
}
