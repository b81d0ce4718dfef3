// Node changes a process as it starts. This undoes that for the command, so that it gets what `run` was given.

import type { StdioOptions } from 'node:child_process';
import { closeSync } from 'node:fs';
import { loadNative } from '../../sources/native/load';
import { inheritedDescriptors, openFileLimits, startedWith } from './inherited';

/** Node takes these out of the environment when it opens an IPC channel, or becomes a worker of a cluster. */
const CHANNEL_VARIABLE = /^(NODE_CHANNEL_FD|NODE_CHANNEL_SERIALIZATION_MODE|NODE_UNIQUE_ID)=(.*)$/;

export class Handover {
  /** To add to the command's environment. */
  readonly variables: Record<string, string> = {};
  /** For each number in the command, our descriptor. */
  readonly #descriptors = new Map<number, number>();

  /** Make it in the first turn of the event loop, before anything opens a file or reads the IPC channel. */
  constructor() {
    if (process.platform !== 'linux') return;
    for (const descriptor of inheritedDescriptors()) this.#descriptors.set(descriptor, descriptor);
    if (process.connected) this.#takeChannel();
    // Node has raised its own as far as it can, and kept no note of what it was. The parent's is what it inherited,
    // unless the hard limits differ: then they were set in between, as prlimit does.
    const [own, parents] = [process.pid, process.ppid].map(openFileLimits);
    if (parents.hard === own.hard && parents.soft < own.soft)
      loadNative().addon.setOpenFileLimit(parents.soft);
  }

  get stdio(): StdioOptions {
    const length = Math.max(2, ...this.#descriptors.keys()) + 1;
    return Array.from({ length }, (_, number) =>
      number <= 2 ? 'inherit' : (this.#descriptors.get(number) ?? 'ignore'),
    );
  }

  /** The command has them now. Whoever is at their other end must see the command close them. */
  release(): void {
    for (const descriptor of this.#descriptors.values()) closeSync(descriptor);
    this.#descriptors.clear();
  }

  /** Otherwise Node would read the messages that are meant for the command. */
  #takeChannel(): void {
    for (const variable of startedWith('environ')) {
      const [, name, value] = CHANNEL_VARIABLE.exec(variable) ?? [];
      if (name) this.variables[name] = value;
    }
    const number = Number(this.variables.NODE_CHANNEL_FD);
    this.#descriptors.set(number, loadNative().addon.duplicateDescriptor(number));
    // A worker of a cluster would exit when it is disconnected.
    process.removeAllListeners('disconnect');
    process.disconnect();
  }
}
