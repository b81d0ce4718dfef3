// The roofline as SVG. Both axes are logarithmic, and marked in powers of ten.

import type { Explanation, Roofline } from '../../analysis/limits/types';
import { formatFactor, formatRate, shortName } from '../../util/text';
import { escapeHtml } from '../html/plain-page';

const [WIDTH, HEIGHT] = [720, 340];
const PLOT = { left: 96, right: WIDTH - 16, top: 14, bottom: HEIGHT - 44 };

export const PICTURE_STYLE = `
.roofline { width: 100%; max-width: ${WIDTH}px; font-size: 12px; fill: var(--muted); }
.roofline .grid { stroke: var(--line); }
.roofline .roof { fill: none; stroke: var(--text); stroke-width: 2; }
.roofline .roofs { fill: var(--line); stroke: var(--text); }
.roofline .gain { stroke: var(--accent); stroke-dasharray: 4 3; }
.roofline .kernel { fill: var(--accent); font-weight: 600; }
`;

/** Maps the powers of ten around these values to the span between two places. */
function axis(
  values: number[],
  from: number,
  to: number,
): { ticks: number[]; at: (value: number) => number } {
  const logs = values.map(Math.log10);
  const [low, high] = [Math.floor(Math.min(...logs) - 0.3), Math.ceil(Math.max(...logs) + 0.2)];
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, step) => 10 ** (low + step)),
    at: (value) => Math.round(from + ((Math.log10(value) - low) / (high - low)) * (to - from)),
  };
}

const text = (x: number, y: number, anchor: string, words: string, className = ''): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}" class="${className}">${escapeHtml(words)}</text>`;

/** A kernel without flops has no place on these axes. It is drawn as if it had one for each hundred bytes. */
const LEAST_FLOPS_FOR_A_BYTE = 0.01;
/** The flops for a byte at which the two roofs of GPUs meet. */
const RIDGES = [10, 100];

type Axis = ReturnType<typeof axis>;

function picture(x: Axis, y: Axis, labelOfY: (tick: number) => string, marks: string): string {
  const columns = x.ticks.map(
    (tick) =>
      `<path class="grid" d="M${x.at(tick)} ${PLOT.top}V${PLOT.bottom}"/>${text(x.at(tick), PLOT.bottom + 16, 'middle', formatFactor(tick))}`,
  );
  const rows = y.ticks.map(
    (tick) =>
      `<path class="grid" d="M${PLOT.left} ${y.at(tick)}H${PLOT.right}"/>${text(PLOT.left - 6, y.at(tick) + 4, 'end', labelOfY(tick))}`,
  );
  return `<svg class="roofline" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="The kernel's place under the roofline">
${[...columns, ...rows].join('')}${text((PLOT.left + PLOT.right) / 2, HEIGHT - 8, 'middle', 'flops for each distinct byte')}
${marks}
</svg>`;
}

/** The corners of a roof whose flat part lies at `top`. */
function roofPoints(x: Axis, y: Axis, ridge: number, top: number): string[] {
  return [x.ticks[0], ridge, x.ticks.at(-1)!].map(
    (each) => `${x.at(each)},${y.at(top * Math.min(1, each / ridge))}`,
  );
}

function kernelLabel(x: number, y: number, { name, flopsPerByte }: Explanation, more = ''): string {
  const [anchor, shift] = x > WIDTH * 0.6 ? ['end', -10] : ['start', 10];
  return text(
    x + shift,
    y,
    anchor,
    `${shortName(name)}${flopsPerByte ? '' : ', which has no flops'}${more}`,
    'kernel',
  );
}

function onThisGpu(
  explanation: Explanation,
  intensity: number,
  { peak, gbPerSecond, gflops, mostGain }: Roofline,
): string {
  const [ridge, rate] = [
    peak.gflops / peak.gbPerSecond,
    gflops || intensity * gbPerSecond || LEAST_FLOPS_FOR_A_BYTE,
  ];
  const roofAt = (each: number): number => Math.min(peak.gflops, each * peak.gbPerSecond);
  const x = axis([intensity, ridge / 10, ridge * 3], PLOT.left, PLOT.right);
  const y = axis([rate, peak.gflops, 2 * roofAt(x.ticks[0])], PLOT.bottom, PLOT.top);
  const [kernelX, kernelY] = [x.at(intensity), y.at(rate)];
  const marks = `<polyline class="roof" points="${roofPoints(x, y, ridge, peak.gflops).join(' ')}"/>
${text(x.at(ridge / 4) - 10, y.at(roofAt(ridge / 4)) - 4, 'end', formatRate(peak.gbPerSecond, 'B'))}
${text(x.at(ridge), y.at(peak.gflops) - 6, 'start', formatRate(peak.gflops, 'FLOP'))}
<path class="gain" d="M${kernelX} ${kernelY}V${y.at(roofAt(intensity))}"/><circle class="kernel" cx="${kernelX}" cy="${kernelY}" r="5"/>
${kernelLabel(kernelX, kernelY + 16, explanation, mostGain < 1.1 ? '' : `: up to ${formatFactor(mostGain)}× to gain`)}`;
  return picture(x, y, (tick) => formatRate(tick, 'FLOP'), marks);
}

/** The counts fix where the kernel lies from left to right, and so how much of any GPU's arithmetic it can use at best. */
function onAnyGpu(explanation: Explanation, intensity: number): string {
  const x = axis([intensity, RIDGES[0] / 3, RIDGES[1] * 3], PLOT.left, PLOT.right);
  const y = axis([(2 * x.ticks[0]) / RIDGES[1], 1], PLOT.bottom, PLOT.top);
  const [upper, lower] = RIDGES.map((ridge) => roofPoints(x, y, ridge, 1));
  const marks = `<polygon class="roofs" points="${[...upper, ...lower.reverse()].join(' ')}"/>
${text(x.at(RIDGES[0]), y.at(1) - 6, 'start', 'the roofs of usual GPUs')}
<path class="gain" d="M${x.at(intensity)} ${PLOT.bottom}V${y.at(Math.min(1, intensity / RIDGES[0]))}"/>
${kernelLabel(x.at(intensity), PLOT.bottom - 8, explanation)}`;
  return picture(x, y, (tick) => (tick > 1 ? '' : `${Number((100 * tick).toPrecision(1))}% of peak`), marks);
}

/** It is empty if the kernel was not counted. */
export function rooflinePicture(explanation: Explanation): string {
  const { counts, roofline, flopsPerByte } = explanation;
  const intensity = flopsPerByte || LEAST_FLOPS_FOR_A_BYTE;
  return roofline
    ? onThisGpu(explanation, intensity, roofline)
    : counts
      ? onAnyGpu(explanation, intensity)
      : '';
}
