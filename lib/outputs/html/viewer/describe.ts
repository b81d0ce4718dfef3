// Words for what is on the timeline, for the tooltip and for the selection.

import { type Cause, CAUSE_NAMES, CAUSES, SAMPLED_CAUSES } from '../../../query/gaps/causes';
import { formatBytes, formatCount, formatDuration, formatPercent } from '../../../util/text';
import { type Place, SpanRole } from '../data';
import { idleTimeIn } from './gaps';
import { NONE, type Report, trackOf, typeOf } from './model';
import { frameFacts } from './scope';
import type { FrameRef, Strip } from './state';
import { formatPosition } from './timeline/ruler';

/** The figure comes first wherever it is shown, so that no name can push it out of sight. */
export interface Description {
  readonly figure: string;
  readonly name: string;
  readonly details: readonly string[];
}

const MERGED_NOUNS: Partial<Record<SpanRole, string>> = {
  [SpanRole.Gpu]: 'zones',
  [SpanRole.Frame]: 'frames',
  [SpanRole.Idle]: 'gaps',
};

export function describeBlock(report: Report, span: number): string {
  return `${formatCount(report.spans.count[span])} merged ${MERGED_NOUNS[typeOf(report, span).role] ?? 'spans'}`;
}

export function formatValue(value: number, unit: string): string {
  if (unit === 'B') return formatBytes(value);
  return `${value.toLocaleString('en-US', { maximumSignificantDigits: 4 })} ${unit}`.trim();
}

function ownerOf({ processes }: Report, process: number): string {
  return processes.length > 1 ? ` of ${processes[process]}` : '';
}

function where(report: Report, track: number, startNs: number): string {
  const { title, role, process } = report.tracks[track];
  return `at ${formatPosition(startNs)}${role === SpanRole.Idle ? '' : ` on ${title}`}${ownerOf(report, process)}`;
}

/** The causes of a span of the idle track, as parts of `wholeNs`. The main one comes first, with its detail. */
function describeCauses({ spans, spanTypes }: Report, span: number, wholeNs: number): string[] {
  const { name, kind, detail = '' } = spanTypes[spans.type[span]];
  const about = (cause: Cause): string => (SAMPLED_CAUSES.includes(cause) ? 'about ' : '');
  const parts = CAUSES.map((cause, i) => ({ cause, ns: spans.causesNs[i][span] }));
  const main = parts.find(({ cause }) => cause === kind)!;
  const others = parts.filter((part) => part !== main && part.ns > 0).sort((a, b) => b.ns - a.ns);
  return [
    `${name}: ${about(main.cause)}${formatPercent(main.ns / wholeNs)} of it`,
    detail,
    ...others.map(
      ({ cause, ns }) =>
        `${CAUSE_NAMES[cause]}: ${about(cause)}${formatPercent(ns / wholeNs)}, ${formatDuration(ns)}`,
    ),
  ];
}

export function describeStrip(report: Report, { type, index }: Strip): Description {
  if (type === 'counter') {
    const { title, unit, peak, timesNs, values, process, isAveraged } = report.counters[index];
    const at = values.indexOf(peak);
    const when = at === NONE ? "outside the time of the GPU's work" : `at ${formatPosition(timesNs[at])}`;
    return {
      figure: formatValue(peak, unit),
      name: title + ownerOf(report, process),
      details: [`its ${isAveraged ? 'highest mean' : 'peak'}, ${when}`],
    };
  }
  const { title, busy, process } = report.tracks[index];
  return {
    figure: busy ? `busy ${formatDuration(busy.ns)}` : '',
    name: title + ownerOf(report, process),
    details: busy?.ofNs ? [`${formatPercent(busy.ns / busy.ofNs)} of ${formatDuration(busy.ofNs)}`] : [],
  };
}

export function describeFrame(report: Report, frame: FrameRef): Description {
  const facts = frameFacts(report, frame);
  const name = `Frame ${frame.frame}`;
  if (!facts) return { figure: '', name, details: ['This report has no such frame.'] };
  const { startNs, endNs, gpuNs } = facts;
  const overNs = Math.max(endNs - startNs, gpuNs ?? 0) - (report.frameBudgetNs ?? Infinity);
  const details = [
    gpuNs === undefined ? '' : `${formatDuration(gpuNs)} of GPU time`,
    overNs > 0 ? `${formatDuration(overNs)} over the budget` : '',
    `at ${formatPosition(startNs)}${ownerOf(report, frame.process)}`,
  ];
  return { figure: formatDuration(endNs - startNs), name, details: details.filter(Boolean) };
}

export function describeSpan(report: Report, span: number): Description {
  const { spans } = report;
  const { role, name, kind, detail = '', source = '', caller, label } = typeOf(report, span);
  const track = trackOf(report, span);
  const [duration, busy] = [spans.durationNs(span), spans.busyNs(span)].map(formatDuration);
  const described = (figure: string, title: string, ...details: string[]): Description => ({
    figure,
    name: title,
    details: [...details, where(report, track, spans.startNs[span])].filter(Boolean),
  });
  if (spans.count[span] > 1)
    return described(`${busy} in ${duration}`, describeBlock(report, span), `among them ${name}`);
  if (role === SpanRole.Frame)
    return describeFrame(report, { process: report.tracks[track].process, frame: spans.frame[span] });
  if (role === SpanRole.Idle)
    return described(
      duration,
      kind === 'untimed' ? 'Not timed' : 'GPU idle',
      ...describeCauses(report, span, spans.durationNs(span)),
    );
  if (role === SpanRole.Sample) return described(`about ${duration}`, name, 'from samples', source);
  if (kind === 'draw' && report.tracks[track].estimatesDraws)
    return described(`about ${duration}`, name, kind, 'timed apart from its pass', detail, source);
  return described(
    spans.idleNs[span] > 0 ? `duration ${duration}, busy ${busy}` : duration,
    name,
    kind,
    label ? `"${label}"` : '',
    spans.hasNetTime[span] ? `net about ${formatDuration(spans.busyNs(span) - spans.timestampNs[span])}` : '',
    detail,
    source,
    caller && role !== SpanRole.Gpu ? `called from ${caller}` : '',
  );
}

export function describeGap(report: Report, gap: Place): Description {
  const lengthNs = gap.endNs - gap.startNs;
  const { span = NONE, idleNs } = idleTimeIn(report, report.tracks[gap.track].process, gap) ?? {};
  const othersNs = lengthNs - (idleNs ?? lengthNs);
  const details = [
    ...(span === NONE ? [] : describeCauses(report, span, lengthNs)),
    othersNs > 0 ? `another queue was busy for ${formatPercent(othersNs / lengthNs)} of it` : '',
    idleNs === undefined
      ? 'Its cause is unknown. That needs the detail "submit" or finer, and gaps that are not merged.'
      : '',
    where(report, gap.track, gap.startNs),
  ];
  return { figure: formatDuration(lengthNs), name: 'Gap', details: details.filter(Boolean) };
}
