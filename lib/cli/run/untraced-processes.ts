// Finds descendants of the command that use a GPU but are not traced. A process that is started with a cleared
// environment never loads the core library, so it cannot report this itself. Nor can a browser that a script has
// started, or a program that uses HIP. It works only on Linux, by polling /proc.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { CUDA_VARIABLE } from '../../sources/native/cuda';
import { RUN_TRACE_VARIABLE } from '../../sources/native/load';
import { explainOtherApi } from '../../sources/native/other-apis';
import { describeCommand } from '../../util/describe-command';
import { startedWith } from '../../util/proc-fs';
import { printable } from '../../util/text';
import { type Api, API_NAMES } from './environment';
import { BROWSER, isBrowserProcess } from './runtimes';

/** Polling starts fast, to catch short-lived programs, and then slows down. */
const FIRST_INTERVAL_MS = 20;
const LAST_INTERVAL_MS = 1000;
const INTERVAL_GROWTH = 1.02;

const MAX_COMMANDS = 5;

function childrenOf(pid: number): number[] {
  const lists = readdirSync(`/proc/${pid}/task`).map((thread) =>
    readFileSync(`/proc/${pid}/task/${thread}/children`, 'latin1'),
  );
  return (lists.join(' ').match(/\d+/g) ?? []).map(Number);
}

/** For each API: its library, and the variables of which one must be there for it to be traced. */
const NATIVE_APIS = {
  vulkan: {
    name: API_NAMES.vulkan,
    library: '/libvulkan.so',
    variable: /^(VK_ADD_LAYER_PATH|VK_LAYER_PATH|XDG_DATA_DIRS)=/,
  },
  cuda: { name: API_NAMES.cuda, library: '/libcuda.so', variable: new RegExp(`^${CUDA_VARIABLE}=`) },
};

/** Those of `apis` whose variables the process was started without. */
function apisWithoutVariables(pid: number, apis: Api[]): (typeof NATIVE_APIS.vulkan)[] {
  const variables = startedWith('environ', pid);
  const has = (pattern: RegExp): boolean => variables.some((variable) => pattern.test(variable));
  const isInRun = has(new RegExp(`^${RUN_TRACE_VARIABLE}=.`));
  return apis.flatMap((api) =>
    api === 'webgpu' || (isInRun && has(NATIVE_APIS[api].variable)) ? [] : NATIVE_APIS[api],
  );
}

export class UntracedProcessFinder {
  /** Each command, with the API that it loaded. */
  readonly #commands = new Map<string, string>();
  readonly #otherApis = new Set<string>();
  #sawBrowser = false;
  #trace = '';
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly apis: Api[]) {}

  /** Polls the process `root` and its descendants, which write to `trace`, until stop() is called. */
  start(root: number, trace: string): void {
    this.#trace = trace;
    if (process.platform === 'linux') this.#pollAfter(FIRST_INTERVAL_MS, root);
  }

  /** Stops polling, and returns a warning for each untraced command that was found. */
  stop(): string[] {
    clearTimeout(this.#timer);
    const warnings = [...this.#commands].map(
      ([command, api]) =>
        `"${command}" loaded ${api} and was not traced, because whatever started it dropped the variables that turn ` +
        'tracing on. Make the parent process pass on its environment.',
    );
    return this.#sawBrowser ? [BROWSER, ...warnings] : warnings;
  }

  /** A sentence for each API that was loaded and that no source traces. */
  otherApis(): string[] {
    return [...this.#otherApis];
  }

  #pollAfter(intervalMs: number, root: number): void {
    if (this.#commands.size >= MAX_COMMANDS) return;
    this.#timer = setTimeout(() => {
      this.#poll(root);
      this.#pollAfter(Math.min(intervalMs * INTERVAL_GROWTH, LAST_INTERVAL_MS), root);
    }, intervalMs);
  }

  #inspect(pid: number, words: string[], isTraceEmpty: boolean): void {
    const missed = apisWithoutVariables(pid, this.apis);
    // Reading the maps of a process holds up its own calls of mmap(), so a traced one is left alone.
    if (missed.length === 0 && !isTraceEmpty) return;
    const libraries = readFileSync(`/proc/${pid}/maps`, 'latin1');
    // A program that changes its title may overwrite /proc/PID/environ, so also check that it is really not traced.
    const untraced = missed.find(({ library }) => libraries.includes(library));
    if (untraced && !libraries.includes('/gpu_tracer_layer.so'))
      this.#commands.set(printable(describeCommand(words), 200), untraced.name);
    const other = explainOtherApi(libraries);
    if (other) this.#otherApis.add(other);
  }

  #isTraceEmpty(): boolean {
    try {
      return statSync(this.#trace).size === 0;
    } catch {
      // The command has removed it, or its folder.
      return false;
    }
  }

  #poll(root: number): void {
    const isTraceEmpty = this.#isTraceEmpty();
    for (const pids = [root]; pids.length > 0 && this.#commands.size < MAX_COMMANDS;) {
      const pid = pids.pop()!;
      try {
        pids.push(...childrenOf(pid));
        const words = startedWith('cmdline', pid);
        if (isBrowserProcess(words.join(' '))) this.#sawBrowser = true;
        else this.#inspect(pid, words, isTraceEmpty);
      } catch {
        // The process has ended, or belongs to another user.
      }
    }
  }
}
