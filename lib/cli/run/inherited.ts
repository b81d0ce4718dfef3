// What this process was started with, before Node changed it. Only Linux tells, through /proc.

import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** Its arguments, or its variables as NAME=VALUE. */
export function startedWith(list: 'cmdline' | 'environ', pid: number | 'self' = 'self'): string[] {
  return readFileSync(`/proc/${pid}/${list}`, 'utf8').split('\0').slice(0, -1);
}

/** What each descriptor of a process stands for, as in "pipe:[1234]". None if that may not be read. */
function descriptorsOf(pid: number): Map<number, string> {
  const targets = new Map<number, string>();
  const attempt = (read: () => unknown): void => {
    try {
      read();
    } catch {
      // The process belongs to another user, or the descriptor was that of this listing.
    }
  };
  attempt(() => {
    for (const name of readdirSync(`/proc/${pid}/fd`))
      attempt(() => targets.set(Number(name), readlinkSync(`/proc/${pid}/fd/${name}`)));
  });
  return targets;
}

/**
 * The descriptors above 2 that this process was given. Node has marked them to be closed by an exec, like its own, so
 * the two are told apart by what they are. Call it before anything opens a file.
 */
export function inheritedDescriptors(): number[] {
  const own = descriptorsOf(process.pid);
  const ends = new Map<string, number>();
  for (const target of own.values()) ends.set(target, (ends.get(target) ?? 0) + 1);
  const parents = new Set(descriptorsOf(process.ppid).values());
  // Node holds both ends of its pipes. So does a child of make, but that shares them with its parent.
  const isNodes = (target: string): boolean =>
    target.startsWith('anon_inode:') ||
    target === '/dev/null' ||
    (target.startsWith('pipe:') &&
      ends.get(target)! > 1 &&
      !parents.has(target) &&
      ![0, 1, 2].some((fd) => own.get(fd) === target));
  return [...own].flatMap(([descriptor, target]) => (descriptor > 2 && !isNodes(target) ? [descriptor] : []));
}

/** The limits on a process's open files. Each is NaN if there is none, or it may not be read. */
export function openFileLimits(pid: number): { soft: number; hard: number } {
  try {
    const [, soft, hard] =
      /^Max open files +(\d+) +(\d+)/m.exec(readFileSync(`/proc/${pid}/limits`, 'latin1')) ?? [];
    return { soft: Number(soft), hard: Number(hard) };
  } catch {
    return { soft: NaN, hard: NaN };
  }
}
