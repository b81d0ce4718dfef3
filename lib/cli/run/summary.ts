// The summary that `gpu-tracer run` prints when the command has ended.

import { appendFileSync, existsSync, rmSync, statSync } from 'node:fs';
import { addMetricsTo } from '../../analysis/gpu-metrics';
import { type Report, reportOf, type ReportRow } from '../../analysis/report';
import { MetricsTable } from '../../query/gpu-metrics/metrics-table';
import { Summary } from '../../query/summary';
import { read } from '../../trace/read';
import { messageOf } from '../../util/errors';
import { formatFirstScreen } from '../../outputs/first-screen/screen';
import { type Terminal, terminalOf, wrapText } from '../../outputs/terminal';
import { ProgressBar } from '../../util/progress-bar';
import { writeStderr } from '../../util/write';
import { OLDER_SUFFIX } from '../../format/records';
import { isSampled } from '../../model/host-spans';
import type { RunSettings } from '../settings/table';
import { isAlive } from '../../util/is-alive';
import { waitForExit } from './late-exit';
import { explainableKernel, nextCommand, outlierCommand } from './next-command';
import type { Outcome } from './subject';
import { joinParts } from './trace-file';

const NO_SAMPLES =
  '--cpu gave no samples of JavaScript. It needs a Node program that has its preload, and that is not killed within a second of ' +
  'creating its device. A trace that is full takes none.';
const NO_SAMPLES_OF_PAGE =
  '--cpu gave no samples of JavaScript, because the page or its Worker ended too soon after it requested its device.';

type Settings = Pick<RunSettings, 'cpu' | 'frameBudget'>;

interface Run {
  report: Report;
  byZone: ReportRow[];
  lacksSamples: boolean;
  software: string | undefined;
  explainable: ReturnType<typeof explainableKernel>;
  /** The processes that have not ended. */
  running: number[];
}

async function readRun(trace: string, settings: Settings, outcome: Outcome): Promise<Run> {
  const reading = await read([trace], undefined, true);
  let [hasScriptSamples, hasNativeSamples] = [false, false];
  const zones = outcome.isPage ? new Summary({ by: ['zone'] }) : undefined;
  const metrics = zones && new MetricsTable(reading, { by: ['zone'] });
  const report = await reportOf(reading, { frameBudgetNs: settings.frameBudget }, (batch) => {
    zones?.add(batch);
    metrics?.add(batch);
    if (!settings.cpu) return;
    hasScriptSamples ||= batch.marks.some((mark) => mark.type === 'hostSpan' && isSampled(mark));
    hasNativeSamples ||= batch.marks.some((mark) => mark.type === 'cpuTime' && mark.sampled);
  });
  const hasScript = outcome.isPage || report.processes.some(({ command }) => /^node\b/.test(command));
  const lacksSamples = settings.cpu && !hasScriptSamples && (hasScript || !hasNativeSamples);
  return {
    report,
    byZone: metrics ? addMetricsTo(reading.shares.addTo(zones.rows()), metrics) : [],
    lacksSamples: lacksSamples && report.zones.length > 0,
    software: reading.processes.flatMap(({ devices }) => devices).find(({ software }) => software)?.name,
    explainable: explainableKernel(report, reading.processes),
    running: reading.processes.flatMap(({ pid, ended }) =>
      !outcome.isPage && !ended && isAlive(pid) ? pid : [],
    ),
  };
}

function nextLines(
  { report, explainable }: Run,
  { forExplain }: Outcome,
  next: string,
  { style }: Terminal,
): string[] {
  const line = (title: string, command: string): string => `${style.bold(title)} ${command}`;
  if (!explainable || !forExplain) return [line('Next:', next)];
  const explain = `gpu-tracer explain ${explainable.typed} ${forExplain}`;
  const [first] = report.advice;
  const isFirst = !first || (first.type === 'gpu' && first.kernel === explainable.name);
  return isFirst ? [line('Next:', explain)] : [line('Next:', next), line('Top kernel:', explain)];
}

/**
 * Returns the text of the summary. It also joins the parts of a rotated trace, and removes an empty trace. It never
 * rejects, because the exit status must stay the command's.
 */
export async function summarise(trace: string, outcome: Outcome, settings: Settings): Promise<string> {
  const { warnings, ifEmpty = [] } = outcome;
  const progress = new ProgressBar('Reading the trace');
  try {
    const hasParts = (): boolean => existsSync(trace + OLDER_SUFFIX);
    // A process that was killed in the middle of a rotation may have left only the older part.
    if (hasParts()) appendFileSync(trace, '');
    if (statSync(trace).size === 0 && !hasParts()) {
      const cause = outcome.whyNothingWritten();
      rmSync(trace);
      return `gpu-tracer: Nothing was traced. ${cause}\n`;
    }

    // The progress line must not replace a last line of the program's that has no end.
    writeStderr('\n');
    progress.begin();
    let run = await readRun(trace, settings, outcome);
    progress.begin();
    const stillRunning = await waitForExit(run.running);
    if (hasParts() && stillRunning.length === 0) await joinParts(trace);
    if (run.running.length > 0) run = await readRun(trace, settings, outcome);
    const { report, byZone, lacksSamples, software, running } = run;
    const ownWarnings = [
      ...(lacksSamples ? [outcome.isPage ? NO_SAMPLES_OF_PAGE : NO_SAMPLES] : []),
      ...(report.zones.length === 0 ? ifEmpty : []),
      ...warnings,
    ];

    const older = hasParts() ? `, and its older half in ${trace}${OLDER_SUFFIX}` : '';
    const canSample =
      !settings.cpu && !report.processes.every(({ command }) => /^(deno|bun)\b/.test(command));
    const lead = outcome.lead(software);
    const terminal = terminalOf(process.stderr);
    const forOutlier = outlierCommand(report, trace);
    const footer = [
      ...(running.length > 0
        ? wrapText(`Process ${running.join(', ')} still runs, and may add to the trace.`, terminal.width)
        : []),
      ...(forOutlier ? [`${terminal.style.bold('Outlier:')} ${forOutlier}`] : []),
      ...(report.zones.length > 0
        ? nextLines(run, outcome, nextCommand(report, trace, canSample), terminal)
        : []),
      `The trace is in ${trace}${older}`,
    ];
    return formatFirstScreen(report, {
      ...terminal,
      lead,
      byZone,
      ownWarnings,
      software: outcome.isPage ? undefined : software,
      footer,
    });
  } catch (error) {
    return `gpu-tracer: Cannot summarise the trace ${trace}: ${messageOf(error)}\n`;
  } finally {
    progress.clear();
  }
}
