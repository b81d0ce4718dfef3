import { writeSync } from 'node:fs';

/** Writes all of `data` before it returns, so the caller may reuse it. */
export type Write = (data: Uint8Array | string) => void;

const pause = new Int32Array(new SharedArrayBuffer(4));

/** Writes to a file descriptor, and waits while it is a full pipe: a slow reader must not fill our memory. */
export function writerTo(fd: number): Write {
  return (data) => {
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    for (let at = 0; at < bytes.length;) {
      try {
        at += writeSync(fd, bytes, at);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
        Atomics.wait(pause, 0, 0, 1);
      }
    }
  };
}

/** Works from any thread, and during the exit. */
export const writeStderr: Write = (data) => {
  try {
    writerTo(2)(data);
  } catch {
    // If stderr is closed there is nobody to tell, and no need to stop.
  }
};

/** Tells the user one line. */
export function say(line: string): void {
  writeStderr(`gpu-tracer: ${line}\n`);
}

/** Gathers short strings into writes of a good size. */
export class TextBuffer {
  #text = '';

  constructor(private readonly write: Write) {}

  add(text: string): void {
    this.#text += text;
    if (this.#text.length >= 32 * 1024) this.flush();
  }

  flush(): void {
    if (this.#text) this.write(this.#text);
    this.#text = '';
  }
}
