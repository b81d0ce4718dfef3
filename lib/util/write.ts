import { writeSync } from 'node:fs';
import { sleepSync } from './real-clock';

/** A function that writes all of `data` before it returns, so that the caller may reuse the buffer. */
export type Write = (data: Uint8Array | string) => void;

/**
 * Returns a synchronous writer for a file descriptor. It blocks while a pipe is full, so that a slow reader cannot
 * make output pile up in memory.
 */
export function writerTo(fd: number): Write {
  return (data) => {
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    for (let at = 0; at < bytes.length;) {
      try {
        at += writeSync(fd, bytes, at);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
        sleepSync(1);
      }
    }
  };
}

/** Writes to stderr synchronously. It works in a Worker and in an exit listener, and never throws. */
export const writeStderr: Write = (data) => {
  try {
    writerTo(2)(data);
  } catch {
    // A closed stderr leaves no way to report the failure, and must not stop the program.
  }
};

/** Prints one line on stderr, with the package's name in front. */
export function printMessage(line: string): void {
  writeStderr(`gpu-tracer: ${line}\n`);
}
