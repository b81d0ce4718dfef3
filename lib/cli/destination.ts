import { closeSync, openSync } from 'node:fs';
import { isatty } from 'node:tty';
import { GpuTracerError, messageOf } from '../util/errors';
import { type Write, writerTo } from '../util/write';
import { usageError } from './command';
import { fileIdentity } from './file-identity';

/**
 * Thrown when the reader has closed the pipe, as `head` does once it has enough. The command then ends successfully.
 */
export class BrokenPipe extends Error {}

/**
 * Where a report is written: a file or stdout. The file is opened at the first write, so an existing file survives if
 * the input turns out to be unreadable.
 */
export class Destination {
  #fd: number | undefined;

  constructor(
    private readonly path: string | undefined,
    inputs: readonly string[],
  ) {
    const output = path ? fileIdentity(path) : undefined;
    if (output?.isRegularFile && inputs.some((input) => fileIdentity(input)?.id === output.id)) {
      throw usageError(
        `${path} is one of the input files, so it cannot also be the output. Choose another path with -o.`,
      );
    }
  }

  get isTerminal(): boolean {
    return this.path === undefined && isatty(1);
  }

  readonly write: Write = (data) => {
    try {
      writerTo(this.path === undefined ? 1 : (this.#fd ??= openSync(this.path, 'w')))(data);
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === 'EPIPE') throw new BrokenPipe();
      const message = `Cannot write ${this.path ?? 'to stdout'}: ${messageOf(cause)}. Choose another path with -o.`;
      throw new GpuTracerError('ERR_OUTPUT', message, { cause });
    }
  };

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
  }
}
