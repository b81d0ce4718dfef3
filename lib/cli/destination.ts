import { closeSync, openSync } from 'node:fs';
import { isatty } from 'node:tty';
import { GpuTracerError, messageOf } from '../util/errors';
import { type Write, writerTo } from '../util/write';
import { usageError } from './command';
import { fileIdentity } from './file-identity';

/** Thrown when the reader of a pipe has had enough, as `head` does. That is no failure. */
export class ReaderLeft extends Error {}

/** A file, or stdout. The file is opened at the first write, so input that is refused at once leaves it alone. */
export class Destination {
  #fd: number | undefined;

  constructor(
    private readonly path: string | undefined,
    inputs: readonly string[],
  ) {
    const output = path ? fileIdentity(path) : undefined;
    if (output?.isRegularFile && inputs.some((input) => fileIdentity(input)?.id === output.id)) {
      throw usageError(`${path} is to be read, so it cannot be written. Choose another path with -o.`);
    }
  }

  get isTerminal(): boolean {
    return this.path === undefined && isatty(1);
  }

  readonly write: Write = (data) => {
    try {
      writerTo(this.path === undefined ? 1 : (this.#fd ??= openSync(this.path, 'w')))(data);
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === 'EPIPE') throw new ReaderLeft();
      const message = `Cannot write ${this.path ?? 'to stdout'}: ${messageOf(cause)}. Choose another path with -o.`;
      throw new GpuTracerError('ERR_OUTPUT', message, { cause });
    }
  };

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
  }
}
