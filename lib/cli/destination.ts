import { closeSync, fchmodSync, fstatSync, openSync, statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { GpuTracerError, messageOf } from '../util/errors';
import { type Write, writerTo } from '../util/write';
import { usageError } from './command';
import { fileIdentity } from './file-identity';

/**
 * Thrown when the reader has closed the pipe, as `head` does once it has enough. The command then ends successfully.
 */
export class BrokenPipe extends Error {}

/** The rights of the group and of others that some input denies. Whoever may not read an output may not write it either. */
export function deniedRights(inputs: readonly string[]): number {
  const toRead = inputs
    .filter((input) => fileIdentity(input)?.isRegularFile)
    .reduce((denied, input) => denied | (~statSync(input).mode & 0o044), 0);
  return toRead | (toRead >> 1);
}

export function checkNotInput(path: string, inputs: readonly string[]): void {
  const output = fileIdentity(path);
  if (output?.isRegularFile && inputs.some((input) => fileIdentity(input)?.id === output.id))
    throw usageError(
      `${path} is one of the input files, so it cannot also be the output. Choose another path with -o.`,
    );
}

/**
 * Where a report is written: a file or stdout. The file is opened at the first write, so an existing file survives if
 * the input turns out to be unreadable.
 */
export class Destination {
  #fd: number | undefined;
  /** The output holds the same data as the inputs. */
  readonly #denied: number;

  constructor(
    private readonly path: string | undefined,
    inputs: readonly string[],
  ) {
    this.#denied = deniedRights(inputs);
    if (path) checkNotInput(path, inputs);
  }

  get isTerminal(): boolean {
    return this.path === undefined && isatty(1);
  }

  readonly write: Write = (data) => {
    try {
      writerTo(this.path === undefined ? 1 : (this.#fd ??= this.#open(this.path)))(data);
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === 'EPIPE') throw new BrokenPipe();
      const message = `Cannot write ${this.path ?? 'to stdout'}: ${messageOf(cause)}. Choose another path with -o.`;
      throw new GpuTracerError('ERR_OUTPUT', message, { cause });
    }
  };

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
  }

  #open(path: string): number {
    const allowed = ~this.#denied;
    const fd = openSync(path, 'w', 0o666 & allowed);
    const stats = fstatSync(fd);
    if (stats.isFile() && stats.mode & this.#denied) fchmodSync(fd, stats.mode & allowed);
    return fd;
  }
}
