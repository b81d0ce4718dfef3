// Writes files that appear whole or not at all. Each is written under a hidden name beside its own, and then renamed.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { type FileHandle, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { attempt } from './attempt';
import { isAlive } from './is-alive';

const PARTIAL = /^\.gpu-tracer-(\d+)-[\da-f]{8}\.partial$/;
/** A file that is being written changes more often than this. A pid may have been used again. */
const ABANDONED_MS = 60_000;

/** Removes what killed processes have left half written. */
export function removePartialFiles(folder: string): void {
  for (const name of attempt(() => fs.readdirSync(folder)) ?? []) {
    const [path, pid] = [join(folder, name), PARTIAL.exec(name)?.[1]];
    if (pid)
      attempt(
        () => (!isAlive(+pid) || fs.statSync(path).mtimeMs < Date.now() - ABANDONED_MS) && fs.rmSync(path),
      );
  }
}

const partialPath = (path: string): string =>
  join(dirname(path), `.gpu-tracer-${process.pid}-${randomUUID().slice(0, 8)}.partial`);

/** A link is followed. Renaming would replace a device, a pipe or the log behind /dev/stdout, so those are refused. */
function targetOf(path: string): string {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Error('it is not a regular file');
  if (!stats) return path;
  const isStream = [0, 1, 2]
    .map((fd) => attempt(() => fs.fstatSync(fd)))
    .some((each) => each?.ino === stats.ino && each.dev === stats.dev);
  if (isStream) throw new Error("it is the process's own input or output");
  return fs.realpathSync(path);
}

export async function writeWhole(
  path: string,
  fill: (file: FileHandle) => Promise<unknown>,
  mode?: number,
): Promise<void> {
  const target = targetOf(path);
  const partial = partialPath(target);
  const remove = (): void => fs.rmSync(partial, { force: true });
  process.on('exit', remove);
  try {
    const file = await open(partial, 'wx', mode);
    await fill(file)
      .then(() => file.sync())
      .finally(() => file.close());
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  } finally {
    process.off('exit', remove);
  }
}

/** For a process that is about to end. */
export function writeWholeSync(path: string, bytes: Uint8Array, mode?: number): void {
  const partial = partialPath(path);
  try {
    fs.writeFileSync(partial, bytes, { flag: 'wx', mode, flush: true });
    fs.renameSync(partial, path);
  } finally {
    fs.rmSync(partial, { force: true });
  }
}
