// The threads of a process share onnxruntime's WebGPU context, and a profiled run throws if another thread uses that at
// the same time. So only the first thread to load a model profiles, and only until a second one comes. They tell each
// other through files, because threads that the program started share no memory with one another.

import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sleepSync } from '../../util/real-clock';

/** A worker that is terminated during a run leaves its mark behind, so a wait for that run must end. */
const MAX_WAIT_MS = 60_000;
const POLL_MS = 2;

export class ThreadClaim {
  /** Whether this is the first thread of the process to use WebGPU through onnxruntime. */
  readonly isFirst: boolean = true;
  readonly #shared: string;
  readonly #busy: string;

  /** In any later thread, this blocks until the first has ended the profiled run that it is in. */
  constructor(folder: string) {
    const stem = join(folder, `${process.pid}`);
    [this.#shared, this.#busy] = [`${stem}.shared`, `${stem}.busy`];
    try {
      writeFileSync(`${stem}.claimed`, '', { flag: 'wx' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      this.isFirst = false;
      writeFileSync(this.#shared, '');
      for (let ms = 0; ms < MAX_WAIT_MS && existsSync(this.#busy); ms += POLL_MS) sleepSync(POLL_MS);
    }
  }

  /** Returns whether a profiled run may begin. Each side makes its mark before it looks for the other's. */
  beginRun(): boolean {
    writeFileSync(this.#busy, '');
    return !existsSync(this.#shared);
  }

  /** Call this after each `beginRun()`, whatever it returned. It never throws. */
  endRun(): void {
    try {
      rmSync(this.#busy);
    } catch {
      // The folder is gone, so no thread waits for the mark.
    }
  }
}
