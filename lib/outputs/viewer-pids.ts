import type { ProcessInfo } from '../model/catalog';
import { processLabel } from '../model/display-names';

/** Made-up pids start here, above any that an operating system gives out. */
const FIRST_MADE_UP = 1_000_000_000;

/**
 * Chooses the pid under which each process is shown. Viewers identify a process by pid alone, so if processes on two
 * hosts have the same one, the second gets a made-up pid.
 */
export class ViewerPids {
  readonly #hosts = new Map<number, string | undefined>();
  readonly #madeUp = new Map<string, number>();

  of(process: ProcessInfo): { pid: number; name: string } {
    const { pid, command, hostLabel } = process;
    const label = processLabel(process);
    const name = hostLabel ? `${command} (${label})` : command;
    if (!this.#hosts.has(pid)) this.#hosts.set(pid, hostLabel);
    if (this.#hosts.get(pid) === hostLabel) return { pid, name };
    if (!this.#madeUp.has(label)) this.#madeUp.set(label, FIRST_MADE_UP + this.#madeUp.size);
    return { pid: this.#madeUp.get(label)!, name };
  }
}
