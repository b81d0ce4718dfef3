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

export function rooflinePicture(
  { name, flopsPerByte }: Explanation,
  { peak, gbPerSecond, gflops, mostGain }: Roofline,
): string {
  const ridge = peak.gflops / peak.gbPerSecond;
  const intensity = flopsPerByte || LEAST_FLOPS_FOR_A_BYTE;
  const rate = gflops || intensity * gbPerSecond || LEAST_FLOPS_FOR_A_BYTE;
  const roofAt = (each: number): number => Math.min(peak.gflops, each * peak.gbPerSecond);
  const x = axis([intensity, ridge / 10, ridge * 3], PLOT.left, PLOT.right);
  const y = axis([rate, peak.gflops, 2 * roofAt(x.ticks[0])], PLOT.bottom, PLOT.top);
  const roof = [x.ticks[0], ridge, x.ticks.at(-1)!].map((each) => `${x.at(each)},${y.at(roofAt(each))}`);
  const [kernelX, kernelY] = [x.at(intensity), y.at(rate)];
  const [anchor, shift] = kernelX > WIDTH * 0.6 ? ['end', -10] : ['start', 10];
  const label = `${shortName(name)}${gflops ? '' : ', which has no flops'}${mostGain < 1.1 ? '' : `: up to ${formatFactor(mostGain)}× to gain`}`;
  return `<svg class="roofline" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="The kernel on this GPU's roofline">
${x.ticks.map((tick) => `<path class="grid" d="M${x.at(tick)} ${PLOT.top}V${PLOT.bottom}"/>${text(x.at(tick), PLOT.bottom + 16, 'middle', formatFactor(tick))}`).join('')}
${y.ticks.map((tick) => `<path class="grid" d="M${PLOT.left} ${y.at(tick)}H${PLOT.right}"/>${text(PLOT.left - 6, y.at(tick) + 4, 'end', formatRate(tick, 'FLOP'))}`).join('')}
${text((PLOT.left + PLOT.right) / 2, HEIGHT - 8, 'middle', 'flops for each distinct byte')}
<polyline class="roof" points="${roof.join(' ')}"/>
${text(x.at(ridge / 4) - 10, y.at(roofAt(ridge / 4)) - 4, 'end', formatRate(peak.gbPerSecond, 'B'))}
${text(x.at(ridge), y.at(peak.gflops) - 6, 'start', formatRate(peak.gflops, 'FLOP'))}
<path class="gain" d="M${kernelX} ${kernelY}V${y.at(roofAt(intensity))}"/>
<circle class="kernel" cx="${kernelX}" cy="${kernelY}" r="5"/>${text(kernelX + shift, kernelY + 16, anchor, label, 'kernel')}
</svg>`;
}
