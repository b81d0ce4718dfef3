// Passes on to the command what `gpu-tracer run` itself inherited: extra file descriptors, an IPC channel and the
// limit on open files. Node changes all three when it starts, so the command would not get them otherwise.

import type { StdioOptions } from 'node:child_process';
import { closeSync } from 'node:fs';
import { hasNative, loadNative } from '../../sources/native/load';
import { inheritedDescriptors, openFileLimits, startedWith } from '../../util/proc-fs';

/** Node removes these variables from the environment when it opens an IPC channel or becomes a cluster worker. */
const CHANNEL_VARIABLE = /^(NODE_CHANNEL_FD|NODE_CHANNEL_SERIALIZATION_MODE|NODE_UNIQUE_ID)=(.*)$/;

export class InheritedResources {
  /** Variables to add to the command's environment. */
  readonly variables: Record<string, string> = {};
  /** Maps each descriptor number in the command to the descriptor in this process. */
  readonly #descriptors = new Map<number, number>();
  #stdout = 1;

  /** Construct this in the first turn of the event loop, before anything opens a file or reads the IPC channel. */
  constructor() {
    if (process.platform !== 'linux') return;
    for (const descriptor of inheritedDescriptors()) this.#descriptors.set(descriptor, descriptor);
    if (!hasNative()) return;
    if (process.connected) this.#takeChannel();
    // Node raises its soft limit on open files to the hard limit, and does not remember the old value. The parent's
    // soft limit is that value, unless the hard limits differ, which means that something like prlimit set new
    // limits.
    const [own, parents] = [process.pid, process.ppid].map(openFileLimits);
    if (parents.hard === own.hard && parents.soft < own.soft)
      loadNative().addon.setOpenFileLimit(parents.soft);
  }

  /** The command then prints to stderr, and leaves stdout to a report. */
  divertStdout(): void {
    this.#stdout = 2;
  }

  get stdio(): StdioOptions {
    const length = Math.max(2, ...this.#descriptors.keys()) + 1;
    return Array.from({ length }, (_, number) =>
      number <= 2 ? [0, this.#stdout, 2][number] : (this.#descriptors.get(number) ?? 'ignore'),
    );
  }

  /**
   * Closes our copies once the command has started, so that the other end of a pipe sees when the command closes its
   * own.
   */
  release(): void {
    for (const descriptor of this.#descriptors.values()) closeSync(descriptor);
    this.#descriptors.clear();
  }

  /**
   * Keeps the IPC channel for the command and disconnects Node from it. Otherwise Node would read the command's
   * messages.
   */
  #takeChannel(): void {
    for (const variable of startedWith('environ')) {
      const [, name, value] = CHANNEL_VARIABLE.exec(variable) ?? [];
      if (name) this.variables[name] = value;
    }
    const number = Number(this.variables.NODE_CHANNEL_FD);
    this.#descriptors.set(number, loadNative().addon.duplicateDescriptor(number));
    // In a cluster worker, Node's own listener would exit the process on the disconnect.
    process.removeAllListeners('disconnect');
    process.disconnect();
  }
}
