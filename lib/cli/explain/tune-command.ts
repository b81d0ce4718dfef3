import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_TOLERANCE } from '../../analysis/agreement';
import { isEdited, readCapture, readWgsl, type StoredCapture } from '../../capture/folder';
import { WGSL_FILE } from '../../capture/format';
import { formatTuning } from '../../outputs/explain/tuning-text';
import { Replay } from '../../replay/replay';
import { tune } from '../../replay/tune';
import { type Settings, type Variant, variantsOf } from '../../replay/variants';
import { GpuTracerError } from '../../util/errors';
import { quantity } from '../../util/quantity';
import { printMessage } from '../../util/write';
import { type Command, parse, usageError } from '../command';
import { Destination } from '../destination';
import { resolveSettings } from '../settings/resolve';
import { TIME_UNITS } from '../settings/table';
import { SET_FLAGS, settingsOf, valueOf } from './flags';
import { print, terminalFor } from './print';
import { BROWSER_FLAGS, exitOnSignals, hostFor, withSteps } from './replay-host';
import { formatJson } from '../../util/text';

const POLL_MS = 150;

const SYNTAX = {
  usage: 'gpu-tracer tune FOLDER [EDITED.wgsl...] [options]',
  flags: {
    ...SET_FLAGS,
    tolerance: {
      value: 'FRACTION',
      help: `By how much a float may differ. Default: ${DEFAULT_TOLERANCE.f32}, and ${DEFAULT_TOLERANCE.f16} for f16.`,
    },
    timeout: {
      value: 'SECONDS',
      help: "Stop a variant after this long. Default: 10 s and 20 times the original's check.",
    },
    watch: { help: 'Do it again whenever a file is saved.' },
    format: { value: 'FORMAT', choices: ['text', 'json'], help: 'Default: text.' },
    ...BROWSER_FLAGS,
  },
  epilogue:
    'FOLDER is what "gpu-tracer explain --save" made. A variant gets as many invocations as the original, unless it has\n' +
    'a line such as "// workgroups: N / TILE, N / TILE". The status is 1 if a variant fails its check.',
};

/** The folder's own copy of the code counts once it has been edited. */
function readVariants(stored: StoredCapture, files: readonly string[], settings: Settings): Variant[] {
  const copy = join(stored.folder, WGSL_FILE);
  const others = [...new Set(files)].filter((file) => resolve(file) !== resolve(copy));
  const edited = [...(isEdited(stored) ? [copy] : []), ...others].map((file) => ({
    file,
    wgsl: readWgsl(file),
  }));
  return variantsOf([{ file: null, wgsl: stored.capture.wgsl }, ...edited], settings);
}

/** Calls `run` now, and after each change of a file. An editor may replace a file, so they are polled. */
async function watch(files: readonly string[], run: () => Promise<unknown>): Promise<never> {
  const stateOf = (): string =>
    files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs).join();
  for (;;) {
    let state = stateOf();
    await run().catch((error: unknown) => {
      if (!(error instanceof GpuTracerError)) throw error;
      printMessage(error.message);
    });
    printMessage('Waiting for a file to be saved. Press Ctrl-C to end.');
    while (stateOf() === state) await sleep(POLL_MS);
    // A save may take several steps.
    while (state !== (state = stateOf())) await sleep(POLL_MS);
  }
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const {
    flags,
    words: [folder, ...files],
  } = parsed;
  if (folder === undefined) throw usageError(`Name the folder of a capture: ${SYNTAX.usage}`);
  const settings = settingsOf(flags.set);
  const given = valueOf(
    'tolerance',
    flags.tolerance?.at(-1),
    quantity({ '%': 0.01 }, 0, 1, 'a fraction up to 1, such as 1e-3 or 0.1%'),
  );
  const seconds = valueOf(
    'timeout',
    flags.timeout?.at(-1),
    quantity(TIME_UNITS, 1e-3, 1e6, 'a time, such as 30 (seconds) or 2min'),
  );
  const options = {
    tolerance: given === undefined ? DEFAULT_TOLERANCE : { f32: given, f16: given },
    workgroups: flags.workgroups?.at(-1),
  };
  const stored = readCapture(folder);
  if (readVariants(stored, files, settings).length === 0 && !flags.watch)
    throw usageError(
      `There is no variant to try. Name an edited copy of ${join(folder, WGSL_FILE)}, or give values with --set.`,
    );

  exitOnSignals();
  const browser = resolveSettings(
    { browser: flags.browser, 'browser-arg': flags['browser-arg'] },
    process.env,
    printMessage,
    true,
  );
  const replay = new Replay(hostFor(stored.capture.origin, browser, 'browser' in flags), stored, {
    timeoutMs: seconds && 1000 * seconds,
  });
  const once = async (): Promise<number> => {
    const variants = readVariants(stored, files, settings);
    const [tuning, screen] = [
      await withSteps((onStep) => tune(replay, variants, { ...options, onStep })),
      new Destination(undefined, []),
    ];
    print(
      screen,
      flags.format?.at(-1) === 'json'
        ? formatJson(tuning)
        : formatTuning(tuning, terminalFor(screen)) + (flags.watch ? '\n' : ''),
    );
    return Number(tuning.variants.some(({ status }) => status !== 'ok'));
  };
  return (flags.watch ? watch([join(folder, WGSL_FILE), ...files], once) : once()).finally(() =>
    replay.close(),
  );
}

export const command: Command = {
  summary: 'Checks and times edited versions of a kernel that explain has saved.',
  main,
};
