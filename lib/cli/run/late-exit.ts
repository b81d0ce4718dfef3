// Waits for traced processes that outlive the command. A signal may end a wrapper at once while its child is still
// exiting.

import { setTimeout } from 'node:timers/promises';
import { isAlive } from '../../util/is-alive';

const WAIT_MS = 1000;
const POLL_MS = 10;

/** `running` are alive now. Returns those that still are after a short wait. */
export async function waitForExit(running: number[]): Promise<number[]> {
  for (let ms = 0; ms < WAIT_MS && running.length > 0; ms += POLL_MS) {
    await setTimeout(POLL_MS);
    running = running.filter(isAlive);
  }
  return running;
}
