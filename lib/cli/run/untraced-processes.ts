// Finds descendants of the command that use Vulkan but are not traced. A process that is started with a cleared
// environment never loads the layer, so it cannot report this itself. Nor can a browser that a script has started. It
// works only on Linux, by polling /proc.

import { readdirSync, readFileSync } from 'node:fs';
import { printable } from '../../util/text';
import { RUN_TRACE_VARIABLE } from '../../sources/native/load';
import { startedWith } from './proc-fs';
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

function usesVulkanUntraced(pid: number): boolean {
  const variables = startedWith('environ', pid);
  const has = (pattern: RegExp): boolean => variables.some((variable) => pattern.test(variable));
  const traced =
    has(new RegExp(`^${RUN_TRACE_VARIABLE}=.`)) && has(/^(VK_ADD_LAYER_PATH|VK_LAYER_PATH|XDG_DATA_DIRS)=/);
  if (traced) return false;
  // A program that changes its title may overwrite /proc/PID/environ, so also check that the layer is really not
  // loaded.
  const libraries = readFileSync(`/proc/${pid}/maps`, 'latin1');
  return libraries.includes('/libvulkan.so') && !libraries.includes('/gpu_tracer_layer.so');
}

export class UntracedProcessFinder {
  readonly #commands = new Set<string>();
  #sawBrowser = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly usesLayer: boolean) {}

  /** Polls the process `root` and its descendants until stop() is called. */
  start(root: number, intervalMs = FIRST_INTERVAL_MS): void {
    if (process.platform !== 'linux' || this.#commands.size >= MAX_COMMANDS) return;
    this.#timer = setTimeout(() => {
      this.#poll(root);
      this.start(root, Math.min(intervalMs * INTERVAL_GROWTH, LAST_INTERVAL_MS));
    }, intervalMs);
  }

  /** Stops polling, and returns a warning for each untraced command that was found. */
  stop(): string[] {
    clearTimeout(this.#timer);
    const warnings = [...this.#commands].map(
      (command) =>
        `"${command}" loaded Vulkan and was not traced, because whatever started it dropped the variables that turn ` +
        'the layer on. Make the parent process pass on its environment.',
    );
    return this.#sawBrowser ? [BROWSER, ...warnings] : warnings;
  }

  #poll(root: number): void {
    for (const pids = [root]; pids.length > 0 && this.#commands.size < MAX_COMMANDS;) {
      const pid = pids.pop()!;
      try {
        pids.push(...childrenOf(pid));
        const command = startedWith('cmdline', pid).join(' ');
        if (isBrowserProcess(command)) this.#sawBrowser = true;
        else if (this.usesLayer && usesVulkanUntraced(pid)) this.#commands.add(printable(command, 200));
      } catch {
        // The process has ended, or belongs to another user.
      }
    }
  }
}
