// What tracks are called, and in which order they are shown, alike in every viewer.

import type { CounterInfo, ProcessInfo, Track } from './catalog';

const RANKS_PER_TRACK = 32_768;

/** Orders the lanes of a process: the host's, then each queue's. `rank` is a lane's, or -1 to go before them. */
export function displayRank(track: Track | undefined, rank: number): number {
  return Math.min((track ? track.index + 1 : 0) * RANKS_PER_TRACK + rank + 1, 2 ** 31 - 1);
}

export function processLabel({ pid, hostLabel }: ProcessInfo): string {
  return hostLabel ? `pid ${pid} on ${hostLabel}` : `pid ${pid}`;
}

export function submitsLabel({ queue }: Track): string {
  return `${queue?.name} submits`;
}

/** Two devices of one process may be the same model, so then they are numbered. */
export function counterLabel({ process, device, name }: CounterInfo): string {
  if (process.devices.length < 2) return name;
  return `${name} (device ${process.devices.indexOf(device)}, ${device.name})`;
}
