// Every setting of `gpu-tracer run`. Its flags, variables, config keys, --help and docs/reference/run.md all come from here.

import {
  DEFAULT_FOLDER,
  DEFAULT_INTERVAL_MS,
  DEFAULT_KEPT_BYTES,
  DEFAULT_MAX_FILES,
} from '../../flight-recorder/limits';
import { DEFAULT_OVERHEAD, DETAILS } from '../../format/records';
import { frameBudget } from '../../trace/choices';
import { type Parser, quantity } from '../../util/quantity';
import {
  choice,
  choices,
  counters,
  flagList,
  overhead,
  portOrToggle,
  text,
  toggle,
  triggerList,
  wholeNumber,
} from './values';

export interface Setting<T> {
  readonly read: Parser<T>;
  /** The default, written as a user would write it. Without one, the setting is undefined unless it is given. */
  readonly default?: string;
  /** The placeholder for the value in the help. Without one, the flag takes no value. */
  readonly value?: string;
  /** The flag may be given without a value, and then means true. */
  readonly optional?: boolean;
  /** Each use of the flag adds to a list. */
  readonly repeats?: boolean;
  /** It has no effect on the other kind of subject. */
  readonly only?: 'command' | 'page';
  readonly short?: string;
  readonly help: string;
}

export const TIME_UNITS = { ms: 1e-3, s: 1, m: 60, min: 60, h: 3600 };
const MAX_SECONDS = 1e8;
const SIZE_UNITS = {
  b: 1,
  k: 1e3,
  kb: 1e3,
  m: 1e6,
  mb: 1e6,
  g: 1e9,
  gb: 1e9,
  kib: 2 ** 10,
  mib: 2 ** 20,
  gib: 2 ** 30,
};

const SETTINGS = {
  output: {
    read: text('the path of a file to write'),
    default: 'trace-%time%-%pid%.gputrace',
    value: 'FILE',
    short: 'o',
    help: 'The trace to write. %pid% and %time% are filled in.',
  },
  detail: {
    read: choice(DETAILS),
    default: 'dispatch',
    value: 'LEVEL',
    help: `Which zones to make: ${DETAILS.join(', ')}. A page gets draw.`,
  },
  api: {
    read: choices(['auto', 'vulkan', 'webgpu', 'cuda']),
    default: 'auto',
    value: 'APIS',
    only: 'command',
    help: 'What to trace: vulkan, webgpu, cuda, a list of those, or auto for all.',
  },
  overhead: {
    read: overhead,
    default: 'auto',
    value: 'PERCENT',
    help: `Time in detail only what this cost allows: a number, off, or auto for ${DEFAULT_OVERHEAD} after a full start.`,
  },
  delay: {
    read: quantity(TIME_UNITS, 0, MAX_SECONDS, 'a time, such as 2.5 (seconds), 500ms or 3min'),
    value: 'SECONDS',
    help: 'Leave out the work that is submitted this soon after the start.',
  },
  duration: {
    read: quantity(TIME_UNITS, 1e-9, MAX_SECONDS, 'a time above 0, such as 2.5 (seconds), 500ms or 3min'),
    value: 'SECONDS',
    help: 'Trace for this long after the delay. A command runs on, and a page is closed.',
  },
  maxSize: {
    read: quantity(SIZE_UNITS, 64e3, 1e15, 'a size of 64kB or more, such as 100MB or 2GiB'),
    value: 'SIZE',
    help: 'The most that the trace may hold, such as 100MB.',
  },
  keep: {
    read: choice(['oldest', 'newest'] as const),
    default: 'oldest',
    value: 'PART',
    help: 'At that size, keep the oldest and stop, or keep the newest.',
  },
  trigger: {
    read: triggerList,
    value: 'EVENT',
    repeats: true,
    help: 'Save the newest work on zone=TIME, zone:NAME=TIME, frame=TIME or device-lost. It may be repeated.',
  },
  triggerFolder: {
    read: text('the path of a folder'),
    default: DEFAULT_FOLDER,
    value: 'FOLDER',
    help: 'Where those files go.',
  },
  triggerSize: {
    read: quantity(SIZE_UNITS, 64e3, 2 ** 30, 'a size from 64kB to 1GiB, such as 100MB'),
    default: `${DEFAULT_KEPT_BYTES / 1e6}MB`,
    value: 'SIZE',
    help: 'The most that each of them holds.',
  },
  triggerFiles: {
    read: wholeNumber(1, 100_000),
    default: `${DEFAULT_MAX_FILES}`,
    value: 'COUNT',
    help: 'Beyond this many, the oldest are removed.',
  },
  triggerInterval: {
    read: quantity(TIME_UNITS, 0, MAX_SECONDS, 'a time, such as 2.5 (seconds), 500ms or 3min'),
    default: `${DEFAULT_INTERVAL_MS / 1e3}`,
    value: 'SECONDS',
    help: 'After three files in a row, save one in this time.',
  },
  counters: {
    read: counters,
    default: 'false',
    value: 'A,B',
    only: 'command',
    optional: true,
    help: "Sample the GPU's counters: all, or the named ones.",
  },
  counterRate: {
    read: quantity({ hz: 1 }, 0.01, 1000, 'from 0.01 to 1000 samples a second'),
    default: '10',
    value: 'HZ',
    help: 'Samples of each counter in a second.',
  },
  gpuMetrics: {
    read: toggle,
    default: 'false',
    help: "Sample an NVIDIA GPU's hardware counters, to say what limits each kernel.",
  },
  names: {
    read: toggle,
    default: 'true',
    help: 'Have Dawn and llama.cpp name their kernels.',
  },
  stacks: {
    read: toggle,
    default: 'false',
    help: 'Record the JavaScript stack of each dispatch, draw and copy of WebGPU and WebGL.',
  },
  cpu: {
    read: toggle,
    default: 'false',
    help: 'Sample JavaScript and native threads, to say what ran while the GPU was idle.',
  },
  frameBudget: {
    read: frameBudget,
    value: 'TIME',
    help: 'Have the summary count the frames over this time, as in 16.7ms.',
  },
  shaders: { read: toggle, default: 'false', help: "Keep each kernel's SPIR-V, WGSL or GLSL in the trace." },
  arguments: {
    read: toggle,
    default: 'false',
    only: 'command',
    help: "Keep each process's arguments in the trace.",
  },
  hostName: { read: toggle, default: 'false', help: "Keep the host's name in the trace." },
  console: { read: toggle, default: 'false', help: 'Print zones to stderr as they finish.' },
  tracy: {
    read: portOrToggle,
    default: 'false',
    value: 'PORT',
    optional: true,
    help: 'Listen for a Tracy viewer, on PORT, TRACY_PORT or 8086.',
  },
  tracyHost: {
    read: text('the address to listen on'),
    value: 'HOST',
    help: 'Listen on this address, not 127.0.0.1.',
  },
  wait: { read: toggle, help: 'Do not exit until a Tracy viewer has everything.' },
  until: {
    read: text('an expression of JavaScript, on one line'),
    value: 'EXPRESSION',
    only: 'page',
    help: 'End once this is true in the page.',
  },
  headless: {
    read: toggle,
    default: 'false',
    only: 'page',
    help: 'Open no window, as where there is no display.',
  },
  browser: {
    read: text('the path of a browser'),
    value: 'PATH',
    only: 'page',
    help: 'The Chrome, Chromium or Edge to start.',
  },
  browserArg: {
    read: flagList,
    value: 'FLAG',
    repeats: true,
    only: 'page',
    help: 'Pass this flag on to the browser. It may be repeated.',
  },
  attach: {
    read: text("a port, or the URL of a browser's debugging endpoint"),
    value: 'ENDPOINT',
    only: 'page',
    help: 'Use the running browser that has this debugging port or URL.',
  },
  reload: {
    read: toggle,
    default: 'false',
    only: 'page',
    help: "With --attach and no URL, reload the browser's pages.",
  },
} satisfies Record<string, Setting<unknown>>;

type Key = keyof typeof SETTINGS;

export type RunSettings = {
  readonly [K in Key]:
    | ReturnType<(typeof SETTINGS)[K]['read']>
    | ((typeof SETTINGS)[K] extends { default: string } ? never : undefined);
};

export const ENTRIES = Object.entries(SETTINGS) as [Key, Setting<unknown>][];

export const VARIABLE_PREFIX = 'GPU_TRACER_';

export const flagOf = (key: string): string =>
  key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

export const variableOf = (key: string): string =>
  VARIABLE_PREFIX + flagOf(key).replaceAll('-', '_').toUpperCase();
