// Chooses where a capture is replayed, for `explain` and `tune`.

import { constants } from 'node:os';
import type { Origin } from '../../capture/format';
import { browserHost } from '../../replay/hosts/browser-host';
import type { StartHost } from '../../replay/hosts/host';
import { nodeHost } from '../../replay/hosts/node-host';
import { ProgressBar } from '../../util/progress-bar';
import { usageError } from '../command';
import { ENDING_SIGNALS } from '../run/signals';
import { SETTING_FLAGS } from '../settings/flags';
import type { RunSettings } from '../settings/table';
import { findWebGpuPackage } from '../webgpu-package';

export const BROWSER_FLAGS = {
  browser: {
    ...SETTING_FLAGS.browser,
    help: 'The Chrome, Chromium or Edge to use. With it, any capture is replayed there.',
  },
  'browser-arg': SETTING_FLAGS['browser-arg'],
};

/** `dawn` is the addon that the program has just used. A saved capture never says what to load or start. */
export function hostFor(
  origin: Origin,
  settings: RunSettings,
  prefersBrowser: boolean,
  dawn?: string,
): StartHost {
  if (origin.browser !== undefined || prefersBrowser) return browserHost(settings);
  const path = dawn ?? findWebGpuPackage();
  if (path) return nodeHost(path, origin.dawnFlags);
  throw usageError(
    'A replay needs WebGPU. Run "npm install webgpu" in this folder, or name a browser with --browser PATH.',
  );
}

export const exitFor = (signal: NodeJS.Signals): never => process.exit(128 + constants.signals[signal]);

/** From now on a signal ends the process in an orderly way, which stops any replay and removes temporary files. */
export function exitOnSignals(): void {
  for (const signal of ENDING_SIGNALS) process.on(signal, () => exitFor(signal));
}

/** Shows on a terminal which step `run` is at. */
export async function withSteps<T>(run: (onStep: (what: string) => void) => Promise<T>): Promise<T> {
  let line: ProgressBar | undefined;
  return run((what) => (line = new ProgressBar(what)).begin()).finally(() => line?.clear());
}
