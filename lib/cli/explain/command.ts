import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, extname, join } from 'node:path';
import type { Explanation } from '../../analysis/limits/types';
import {
  captureError,
  checkSaveFolder,
  isEdited,
  readCapture,
  readWgsl,
  saveCapture,
} from '../../capture/folder';
import { MANIFEST_FILE, WGSL_FILE } from '../../capture/format';
import { readInbox } from '../../capture/inbox';
import type { CaptureRequest } from '../../capture/messages';
import { formatExplanationHtml } from '../../outputs/explain/html';
import { formatExplanation } from '../../outputs/explain/text';
import { candidatesIn, chooseTypical } from '../../replay/choose';
import { explain } from '../../replay/explain';
import { Replay } from '../../replay/replay';
import { originalOf } from '../../replay/tune';
import { kernelOf, variantsOf } from '../../replay/variants';
import { GpuTracerError, messageOf } from '../../util/errors';
import { isFile } from '../../util/is-file';
import { formatJson, printable } from '../../util/text';
import { printMessage } from '../../util/write';
import { type Command, parse, usageError } from '../command';
import { Destination } from '../destination';
import { pageUrlOf } from '../page-url';
import { InheritedResources } from '../run/inherited-resources';
import { quoted } from '../run/next-command';
import { SETTING_FLAGS } from '../settings/flags';
import { resolveSettings } from '../settings/resolve';
import { captureCommand, captureUrl } from './capture';
import { nthOf, SET_FLAGS, settingsOf } from './flags';
import { refusalsIn, whyNothingCaptured } from './nothing-captured';
import { print, terminalFor } from './print';
import { BROWSER_FLAGS, exitFor, exitOnSignals, hostFor, withSteps } from './replay-host';

const SYNTAX = {
  usage:
    'gpu-tracer explain NAME [options] -- COMMAND...\n       gpu-tracer explain NAME URL [options]\n' +
    '       gpu-tracer explain FOLDER [EDITED.wgsl] [options]',
  flags: {
    save: {
      value: 'FOLDER',
      help: "Keep the capture, which holds the program's data, for explain and tune.",
    },
    nth: {
      value: 'N',
      help: 'Capture this dispatch of the kernel, in place of a typical one. The first is 1.',
    },
    format: {
      value: 'FORMAT',
      choices: ['text', 'json', 'html'],
      help: "Default: what FILE's ending says, or else text.",
    },
    output: { value: 'FILE', short: 'o', help: 'Write the report here. HTML has the roofline as a picture.' },
    set: {
      ...SET_FLAGS.set,
      value: 'NAME=VALUE',
      help: 'With a FOLDER: give an override or a constant this value.',
    },
    workgroups: SET_FLAGS.workgroups,
    until: SETTING_FLAGS.until,
    duration: { ...SETTING_FLAGS.duration, help: 'Keep a page open for this long.' },
    headless: SETTING_FLAGS.headless,
    ...BROWSER_FLAGS,
  },
  epilogue: 'NAME is that of a WebGPU compute kernel as "gpu-tracer run" shows it, or its entry point.',
};

type Flags = Partial<Record<keyof typeof SYNTAX.flags, string[]>>;

function refuse(flags: Flags, names: (keyof Flags)[], forWhat: string): void {
  const name = names.find((each) => flags[each]);
  if (name) throw usageError(`--${name} is for ${forWhat}. Leave it out.`);
}

const browserSettings = ({ until, duration, headless, browser, 'browser-arg': args }: Flags) =>
  resolveSettings(
    { until, duration, headless, browser, 'browser-arg': args },
    process.env,
    printMessage,
    true,
  );

async function explainFolder([folder, file]: string[], flags: Flags): Promise<Explanation> {
  refuse(
    flags,
    ['save', 'nth', 'until', 'duration', 'headless'],
    'a command or a page, and not for a saved capture',
  );
  const stored = readCapture(folder);
  const path = file ?? (isEdited(stored) ? join(folder, WGSL_FILE) : null);
  const variants = variantsOf(
    [{ file: path, wgsl: path ? readWgsl(path) : stored.capture.wgsl }],
    settingsOf(flags.set),
  );
  if (variants.length > 1)
    throw usageError('explain takes one value for each name. To compare several, use "gpu-tracer tune".');
  if (variants.length === 0) refuse(flags, ['workgroups'], 'an edited file, or values from --set');
  exitOnSignals();
  const replay = new Replay(
    hostFor(stored.capture.origin, browserSettings(flags), 'browser' in flags),
    stored,
  );
  const [variant] = variants;
  let edited;
  try {
    edited = variant && kernelOf(variant, originalOf(replay), flags.workgroups?.at(-1)).code;
  } catch (cause) {
    throw new GpuTracerError(
      'ERR_WGSL',
      `Cannot explain ${printable(variant.name)}: ${printable(messageOf(cause))}.`,
      { cause },
    );
  }
  const explanation = await withSteps((onStep) => explain(replay, edited, onStep)).finally(() =>
    replay.close(),
  );
  return variant ? { ...explanation, name: `${explanation.name} (${variant.name})` } : explanation;
}

async function explainRun(
  request: CaptureRequest,
  flags: Flags,
  capture: (inbox: string) => Promise<string[]>,
): Promise<Explanation> {
  refuse(flags, ['set', 'workgroups'], 'a saved capture');
  const [folder, settings] = [flags.save?.at(-1), browserSettings(flags)];
  if (folder) checkSaveFolder(folder);
  const inbox = mkdtempSync(join(tmpdir(), 'gpu-tracer-capture-'));
  process.on('exit', () => rmSync(inbox, { recursive: true, force: true, maxRetries: 3 }));
  // Ctrl-C ends only the program. These reach it too, and then nothing more is wanted.
  let stoppedBy: NodeJS.Signals | undefined;
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => (stoppedBy = signal));
  const problems = await capture(inbox);
  if (stoppedBy) exitFor(stoppedBy);
  exitOnSignals();
  const found = readInbox(inbox);
  const candidates = candidatesIn(found);
  if (candidates.length === 0)
    throw captureError(
      [
        `"${printable(request.name)}" was not captured.`,
        ...problems,
        whyNothingCaptured(request, found.surveys, problems.length > 0),
      ].join(' '),
    );

  const [first] = candidates;
  const dawn = first.capture.origin.browser ? undefined : found.surveys.find((survey) => survey.dawn)?.dawn;
  // The capture is of use even if it cannot be replayed here.
  if (folder) saveCapture(first, folder);
  const replay = new Replay(hostFor(first.capture.origin, settings, 'browser' in flags, dawn), first);
  const explanation = await withSteps(async (onStep) => {
    onStep('Choosing a dispatch');
    await chooseTypical(replay, candidates);
    if (folder && replay.stored !== first) saveCapture(replay.stored, folder);
    return explain(replay, undefined, onStep);
  }).finally(() => replay.close());
  return { ...explanation, warnings: [...problems, ...refusalsIn(found.surveys), ...explanation.warnings] };
}

function nextLine(folder: string | undefined, edited?: string): string {
  if (edited)
    return `To compare it with the original, run: gpu-tracer tune ${quoted(folder!)} ${quoted(edited)}`;
  return folder
    ? `Edit a copy of ${join(folder, WGSL_FILE)}, and run: gpu-tracer tune ${quoted(folder)} EDITED.wgsl`
    : 'To try faster variants, add --save FOLDER, and then use "gpu-tracer tune".';
}

function render(explanation: Explanation, format: string, to: Destination): string {
  if (format === 'text') return formatExplanation(explanation, terminalFor(to));
  return format === 'json' ? formatJson(explanation) : formatExplanationHtml(explanation);
}

async function main(args: string[]): Promise<number> {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const [parsed, command] = [parse(args.slice(0, end), SYNTAX), args.slice(end + 1)];
  if (!parsed) return 0;
  const { flags, words } = parsed;
  const [name, second] = words;
  const subject = second ?? (command.length === 1 ? command[0] : undefined);
  const url = subject === undefined ? undefined : pageUrlOf(subject);
  const isFolder =
    command.length === 0 &&
    !url &&
    name !== undefined &&
    (isFile(join(name, MANIFEST_FILE)) || /\.wgsl$/i.test(second ?? ''));
  if (
    words.length !== 1 + Number(second !== undefined && command.length === 0) ||
    !(isFolder || url || command.length > 0)
  )
    throw usageError(
      `Name a kernel, and then a URL or "--" and a command. Or name a folder that --save has made: ${SYNTAX.usage}`,
    );

  const file = flags.output?.at(-1);
  const format =
    flags.format?.at(-1) ??
    { '.html': 'html', '.htm': 'html', '.json': 'json' }[extname(file ?? '').toLowerCase()] ??
    'text';
  const destination = new Destination(
    file,
    isFolder ? [second ?? [], [MANIFEST_FILE, WGSL_FILE].map((each) => join(name, each))].flat() : [],
  );
  if (file && !existsSync(dirname(file)))
    throw usageError(`There is no folder ${dirname(file)}. Choose another path with -o.`);
  const request = { name, nth: nthOf(flags.nth?.at(-1)) };
  let explanation: Explanation;
  if (isFolder) {
    explanation = await explainFolder(words, flags);
  } else if (url) {
    explanation = await explainRun(request, flags, (inbox) =>
      captureUrl(inbox, request, url, browserSettings(flags)),
    );
  } else {
    refuse(flags, ['until', 'duration', 'headless'], 'a page');
    const inherited = new InheritedResources();
    if (format !== 'text' && !file) inherited.divertStdout();
    explanation = await explainRun(request, flags, (inbox) =>
      captureCommand(inbox, request, command, inherited),
    );
  }

  const screen = new Destination(undefined, []);
  if (file || format !== 'text') print(destination, render(explanation, format, destination));
  if (!file && format !== 'text') return 0;
  const next = isFolder ? nextLine(name, second) : nextLine(flags.save?.at(-1));
  // An empty line parts it from what the program has printed.
  const lines = [
    ...(isFolder ? [] : ['']),
    render(explanation, 'text', screen),
    ...(file ? [`The report is in ${file}`] : []),
    next,
  ];
  print(screen, `${lines.join('\n')}\n`);
  return 0;
}

export const command: Command = {
  summary: 'Replays one WebGPU compute kernel, counts what it does, and says what limits it.',
  main,
};
