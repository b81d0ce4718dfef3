// Waits for traced processes that outlive the command. A signal may end a wrapper at once while its child is still
// exiting.

import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

const WAIT_MS = 1000;
const POLL_MS = 10;

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A zombie counts as ended. In a container without an init process, nothing ever reaps an orphan.
    return !(process.platform === 'linux' && /\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'latin1')));
  } catch (error) {
    // It runs as another user.
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** `running` are alive now. Returns those that still are after a short wait. */
export async function waitForExit(running: number[]): Promise<number[]> {
  for (let ms = 0; ms < WAIT_MS && running.length > 0; ms += POLL_MS) {
    await setTimeout(POLL_MS);
    running = running.filter(isAlive);
  }
  return running;
}
