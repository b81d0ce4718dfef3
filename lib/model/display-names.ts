// The names and the order of tracks, which are the same in every viewer.

import type { CounterInfo, NameInfo, ProcessInfo, Track } from './catalog';

/** What a timeline calls a submission whose work a limit on the overhead left without times. */
export const UNSAMPLED_SUBMIT: NameInfo = { text: 'submit, not sampled', source: undefined };

const RANKS_PER_TRACK = 32_768;

/**
 * The sort key of a lane within its process: the host's lanes come first, then each queue's. `rank` is `Lane.rank`,
 * or -1 for a row that goes above a track's lanes.
 */
export function displayRank(track: Track | undefined, rank: number): number {
  return Math.min((track ? track.index + 1 : 0) * RANKS_PER_TRACK + rank + 1, 2 ** 31 - 1);
}

export function processLabel({ pid, hostLabel }: ProcessInfo): string {
  return hostLabel ? `pid ${pid} on ${hostLabel}` : `pid ${pid}`;
}

export function submitsLabel({ queue }: Track): string {
  return `${queue?.name} submits`;
}

/** In a process with several devices the label includes the device's index, because two may be the same model. */
export function counterLabel({ process, device, name }: CounterInfo): string {
  if (process.devices.length < 2) return name;
  return `${name} (device ${process.devices.indexOf(device)}, ${device.name})`;
}
