// Positions on the timeline, as text.

import type { View } from './view';

const UNITS = ['ns', 'µs', 'ms', 's'];
const MIN_TICK_SPACING = 120;

/** A time in the unit that suits `scaleNs`, with the digits that `stepNs` needs. They are in groups of three. */
function formatTime(timeNs: number, scaleNs: number, stepNs: number): string {
  const exponent = Math.min(3, Math.floor(Math.log10(Math.max(scaleNs, 1)) / 3));
  const digits = Math.max(0, 3 * exponent - Math.floor(Math.log10(stepNs)));
  const number = (timeNs / 1000 ** exponent).toFixed(digits);
  return `${number.replace(/(?<=\.(\d{3})+)(?=\d)/g, '\u202f')} ${UNITS[exponent]}`;
}

/** A place on the ruler, exact to the nanosecond, as in "1.234 567 890 s". */
export function formatPosition(timeNs: number): string {
  return formatTime(timeNs, Math.abs(timeNs), 1);
}

/** The ticks of the ruler: round times in view, labelled with just enough digits to tell them apart. */
export function ticksOf(view: View): { x: number; label: string }[] {
  const leastNs = Math.max(1, MIN_TICK_SPACING * view.nsPerPixel);
  const power = 10 ** Math.floor(Math.log10(leastNs));
  const stepNs = power * ([1, 2, 5].find((factor) => factor * power >= leastNs) ?? 10);
  const { startNs, endNs } = view.range;
  const ticks = [];
  for (let timeNs = Math.ceil(startNs / stepNs) * stepNs; timeNs <= endNs; timeNs += stepNs)
    ticks.push({
      x: Math.floor(view.xOf(timeNs)),
      label: formatTime(timeNs, Math.max(-startNs, endNs), stepNs),
    });
  return ticks;
}
