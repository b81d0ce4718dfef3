// Lets runs and tracers, in any process, know who is writing to a path. Node has no locks on files, so each writer
// keeps an empty file in a temporary folder that is named after the path.
//
//   const claim = claimPath(path, 'webgpu', (isFirst) => { if (isFirst) empty(path); });
//   if (!claim) ...choose another path...
//   claim.release();
//
// A call of the system fails if another process was quicker, or if the temporary folder cannot be used. Neither may
// stop the tracing.

import { mkdirSync, readdirSync, realpathSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir, uptime } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from './attempt';
import { isAlive } from './is-alive';
import { realHrtimeNs, sleepSync } from './real-clock';

/** Tracers with the same source write one trace together. A run shares its path with nobody. */
export type Writer = 'run' | 'native' | 'webgpu';

export interface Claim {
  readonly release: () => void;
}

/** A lock is held for a few calls of the system. One that stays for this many tries was left by a killed process. */
const MAX_TRIES = 1000;

function folderOf(path: string): string {
  const real =
    attempt(() => realpathSync(path)) ??
    attempt(() => join(realpathSync(dirname(path)), basename(path))) ??
    resolve(path);
  const hash = [...real].reduce(
    (sum, each) => BigInt.asUintN(64, sum * 1_000_003n + BigInt(each.codePointAt(0)!)),
    0n,
  );
  return join(tmpdir(), `gpu-tracer-${hash.toString(36)}`);
}

function holding<T>(folder: string, action: () => T): T {
  const lock = `${folder}.lock`;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    try {
      mkdirSync(lock);
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') break;
      sleepSync(1);
    }
  }
  try {
    return action();
  } finally {
    attempt(() => rmdirSync(lock));
  }
}

/** Calls `action` while no other caller for this path does. */
export function withPathLocked<T>(path: string, action: () => T): T {
  return holding(folderOf(path), action);
}

/** The kinds of the writers that still run. It removes the files of the others. */
function writersIn(folder: string): string[] {
  return (attempt(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const [writer, pid] = name.split('-');
    // A pid comes round again after a reboot, and in each start of a container.
    const startMs = Date.now() - 1000 * (+pid === process.pid ? process.uptime() : uptime());
    const claimedMs = attempt(() => statSync(join(folder, name)).mtimeMs) ?? -Infinity;
    if (claimedMs > startMs - 1000 && isAlive(+pid)) return writer;
    attempt(() => rmSync(join(folder, name)));
    return [];
  });
}

/** Whether a run or a tracer of this user is writing to the path. */
export function isClaimed(path: string): boolean {
  return writersIn(folderOf(path)).length > 0;
}

const held = new Set<Claim>();

/** Releases all the claims of this thread. That happens by itself at a normal exit. */
export function releasePaths(): void {
  for (const claim of held) claim.release();
}

/** Calls `open` and returns a claim, unless the path has a writer with which this one cannot share it, or `open` returns false. */
export function claimPath(
  path: string,
  writer: Writer,
  open: (isFirst: boolean) => boolean | void,
): Claim | undefined {
  const folder = folderOf(path);
  return holding(folder, () => {
    const others = writersIn(folder);
    if (others.some((other) => other !== writer || other === 'run')) return undefined;
    if (open(others.length === 0) === false) return undefined;
    const file = join(folder, `${writer}-${process.pid}-${realHrtimeNs()}-${held.size}`);
    attempt(() => mkdirSync(folder, 0o700));
    attempt(() => writeFileSync(file, '', { flag: 'wx' }));
    const claim = {
      release() {
        if (held.delete(claim) && held.size === 0) process.off('exit', releasePaths);
        holding(folder, () => attempt(() => (rmSync(file), rmdirSync(folder))));
      },
    };
    if (held.add(claim).size === 1) process.on('exit', releasePaths);
    return claim;
  });
}
