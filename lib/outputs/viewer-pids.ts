import type { ProcessInfo } from '../model/catalog';
import { processLabel } from '../model/display-names';

/** No system's own pids reach this. */
const FIRST_MADE_UP = 1_000_000_000;

/** Viewers know a process by its pid alone, so one whose pid another host has taken is given a different one. */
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
