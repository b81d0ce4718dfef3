// The summary that `gpu-tracer run` prints when the command has ended.

import { accessSync, appendFileSync, constants, existsSync, rmSync, statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';
import { type Report, reportOf } from '../../analysis/report';
import { read } from '../../trace/read';
import { messageOf } from '../../util/errors';
import { formatFirstScreen } from '../../outputs/first-screen/screen';
import { terminalOf, wrapText } from '../../outputs/terminal';
import { ProgressBar } from '../../util/progress-bar';
import { writeStderr } from '../../util/write';
import { OLDER_SUFFIX } from '../../format/records';
import { adviceForUnused, whyNoLayer, whyNoVulkan } from '../../sources/native/diagnose';
import { isSampled } from '../../model/host-spans';
import type { RunSettings } from '../settings/table';
import { API_NAMES, apisOf } from './environment';
import { isAlive } from '../../util/is-alive';
import { waitForExit } from './late-exit';
import { nextCommand } from './next-command';
import { checkDiskSpace, joinParts } from './trace-file';

/** Commands that start another command with a fresh environment, or in a container or on another machine. */
const ISOLATING_COMMANDS = [
  'sudo',
  'doas',
  'su',
  'pkexec',
  'ssh',
  'docker',
  'podman',
  'flatpak',
  'systemd-run',
];
const SET_ID_BITS = 0o6000;

const NO_SAMPLES =
  '--cpu gave no samples of JavaScript. It needs a Node program that has its preload, and that is not killed within a second of ' +
  'creating its device. A trace that is full takes none.';

const NO_WEBGPU =
  'No process requested a WebGPU device from the webgpu package or from navigator.gpu. The Workers of Bun ' +
  'and Deno, and libraries that use the GPU from native code, such as llama.cpp and onnxruntime-node, are seen only ' +
  'through Vulkan or CUDA.';

type Settings = Pick<RunSettings, 'api' | 'cpu' | 'frameBudget'>;

function isPrivileged(file: string): boolean {
  const folders = file.includes('/') ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  const found = folders.map((folder) => resolve(folder, file)).find(existsSync);
  return found !== undefined && (statSync(found).mode & SET_ID_BITS) !== 0;
}

/** Explains why a command left its trace empty. */
export function whyNothingWritten(
  trace: string,
  [file, first]: string[],
  warnings: string[],
  settings: Settings,
): string {
  try {
    accessSync(trace, constants.W_OK);
    checkDiskSpace(trace);
  } catch (error) {
    return `The trace cannot be written: ${messageOf(error)}. Make room, or choose another path with -o.`;
  }
  if (
    ISOLATING_COMMANDS.includes(basename(file)) ||
    (basename(file) === 'env' && /^(-|-i|--ignore-environment)$/.test(first))
  ) {
    return (
      `The layer cannot load, because ${file} drops the variables that turn it on. ` +
      `Put gpu-tracer inside that command: have ${file} start "gpu-tracer run".`
    );
  }
  if (isPrivileged(file)) {
    return `The layer cannot load, because ${file} is setuid or setgid. Trace a copy that is not.`;
  }
  const apis = apisOf(settings);
  const native = apis.flatMap((api) => (api === 'webgpu' ? [] : API_NAMES[api]));
  if (native.length === 0) return warnings.join(' ') || `${NO_WEBGPU} ${whyNoLayer() ?? 'Use --api auto.'}`;
  const broken = apis.includes('vulkan') && whyNoLayer();
  if (broken) return broken;
  if (warnings.length > 0) return warnings.join(' ');
  const unused =
    `No process used ${adviceForUnused(native)}, and check that no script that starts the program clears the ` +
    'environment.';
  const more = apis.includes('vulkan') ? whyNoVulkan() : 'To trace the other APIs too, leave out --api.';
  return `${unused} ${more ?? ''}`.trim();
}

interface Run {
  report: Report;
  lacksSamples: boolean;
  software: string | undefined;
  /** The processes that have not ended. */
  running: number[];
}

async function readRun(trace: string, settings: Settings): Promise<Run> {
  const reading = await read([trace], undefined, true);
  let [hasScriptSamples, hasNativeSamples] = [false, false];
  const report = await reportOf(reading, { frameBudgetNs: settings.frameBudget }, (batch) => {
    hasScriptSamples ||= batch.marks.some((mark) => mark.type === 'hostSpan' && isSampled(mark));
    hasNativeSamples ||= batch.marks.some((mark) => mark.type === 'cpuTime' && mark.sampled);
  });
  const runsNode = report.processes.some(({ command }) => /^node\b/.test(command));
  const lacksSamples = settings.cpu && !hasScriptSamples && (runsNode || !hasNativeSamples);
  return {
    report,
    lacksSamples: lacksSamples && report.zones.length > 0,
    software: reading.processes.flatMap(({ devices }) => devices).find(({ software }) => software)?.name,
    running: reading.processes.flatMap(({ pid, ended }) => (!ended && isAlive(pid) ? pid : [])),
  };
}

/**
 * Returns the text of the summary. It also joins the parts of a rotated trace, and removes an empty trace. `warnings`
 * are added to those in the trace, and `ifEmpty` too if it has no zones. It never rejects, because the exit status
 * must stay the command's.
 */
export async function summarise(
  trace: string,
  command: string[],
  warnings: string[],
  settings: Settings,
  ifEmpty: string[],
): Promise<string> {
  const progress = new ProgressBar('Reading the trace');
  try {
    const hasParts = (): boolean => existsSync(trace + OLDER_SUFFIX);
    // A process that was killed in the middle of a rotation may have left only the older part.
    if (hasParts()) appendFileSync(trace, '');
    if (statSync(trace).size === 0 && !hasParts()) {
      const cause = whyNothingWritten(trace, command, [...ifEmpty, ...warnings], settings);
      rmSync(trace);
      return `gpu-tracer: Nothing was traced. ${cause}\n`;
    }

    // The progress line must not replace a last line of the program's that has no end.
    writeStderr('\n');
    progress.begin();
    let run = await readRun(trace, settings);
    progress.begin();
    const stillRunning = await waitForExit(run.running);
    if (hasParts() && stillRunning.length === 0) await joinParts(trace);
    if (run.running.length > 0) run = await readRun(trace, settings);
    const { report, lacksSamples, software, running } = run;
    const ownWarnings = [
      ...(lacksSamples ? [NO_SAMPLES] : []),
      ...(report.zones.length === 0 ? ifEmpty : []),
      ...warnings,
    ];

    const older = hasParts() ? `, and its older half in ${trace}${OLDER_SUFFIX}` : '';
    const terminal = terminalOf(process.stderr);
    const footer = [
      ...(running.length > 0
        ? wrapText(`Process ${running.join(', ')} still runs, and may add to the trace.`, terminal.width)
        : []),
      ...(report.zones.length > 0
        ? [`${terminal.style.bold('Next:')} ${nextCommand(report, trace, !settings.cpu)}`]
        : []),
      `The trace is in ${trace}${older}`,
    ];
    return formatFirstScreen(report, { ...terminal, ownWarnings, software, footer });
  } catch (error) {
    return `gpu-tracer: Cannot summarise the trace ${trace}: ${messageOf(error)}\n`;
  } finally {
    progress.clear();
  }
}
