// Reads from /proc what a process was started with, before Node changed it. It works only on Linux.

import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** A process's original arguments, or its original variables as NAME=VALUE. */
export function startedWith(list: 'cmdline' | 'environ', pid: number | 'self' = 'self'): string[] {
  return readFileSync(`/proc/${pid}/${list}`, 'utf8').split('\0').slice(0, -1);
}

/** The target of each of a process's descriptors, such as "pipe:[1234]". Empty if they may not be read. */
function descriptorsOf(pid: number): Map<number, string> {
  const targets = new Map<number, string>();
  const attempt = (read: () => unknown): void => {
    try {
      read();
    } catch {
      // The process belongs to another user, or the descriptor was the one that readdirSync used and has closed.
    }
  };
  attempt(() => {
    for (const name of readdirSync(`/proc/${pid}/fd`))
      attempt(() => targets.set(Number(name), readlinkSync(`/proc/${pid}/fd/${name}`)));
  });
  return targets;
}

/**
 * The descriptors above 2 that this process inherited. Node marks them close-on-exec like its own, so they can be
 * told from Node's only by their targets. Call this before anything opens a file.
 */
export function inheritedDescriptors(): number[] {
  const own = descriptorsOf(process.pid);
  const ends = new Map<string, number>();
  for (const target of own.values()) ends.set(target, (ends.get(target) ?? 0) + 1);
  const parents = new Set(descriptorsOf(process.ppid).values());
  // Node holds both ends of its internal pipes. A child of make also holds both ends of the jobserver's pipe, but its
  // parent has that pipe too.
  const isNodes = (target: string): boolean =>
    target.startsWith('anon_inode:') ||
    target === '/dev/null' ||
    (target.startsWith('pipe:') &&
      ends.get(target)! > 1 &&
      !parents.has(target) &&
      ![0, 1, 2].some((fd) => own.get(fd) === target));
  return [...own].flatMap(([descriptor, target]) => (descriptor > 2 && !isNodes(target) ? [descriptor] : []));
}

/** The soft and hard limits on a process's open files. Each is NaN if it is unlimited or may not be read. */
export function openFileLimits(pid: number): { soft: number; hard: number } {
  try {
    const [, soft, hard] =
      /^Max open files +(\d+) +(\d+)/m.exec(readFileSync(`/proc/${pid}/limits`, 'latin1')) ?? [];
    return { soft: Number(soft), hard: Number(hard) };
  } catch {
    return { soft: NaN, hard: NaN };
  }
}
