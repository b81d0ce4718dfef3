// The file to which every traced process appends: before they start, and after they end.

import fs from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { GpuTracerError, messageOf } from '../../util/errors';
import { say } from '../../util/write';
import { OLDER_SUFFIX } from '../../format/records';
import { numbered, removeOlderHalf } from '../../format/file-names';
import { fileIdentity } from '../file-identity';
import type { EarlierTrace } from './earlier-trace';

const { O_CREAT, O_EXCL, O_NONBLOCK = 0, O_TRUNC, O_WRONLY } = fs.constants;

function expand(pattern: string): string {
  const local = new Date(Date.now() - 60_000 * new Date().getTimezoneOffset());
  const time = local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return pattern.replaceAll('%pid%', `${process.pid}`).replaceAll('%time%', time);
}

/** A full disk has room for an empty file, so only a write can tell. Throws what the write does. */
export function checkRoom(folderOf: string): void {
  const probe = `${folderOf}.${process.pid}`;
  let fd: number;
  try {
    fd = fs.openSync(probe, 'wx');
  } catch (error) {
    // One may be allowed to write a file, and not to make another beside it.
    if ((error as NodeJS.ErrnoException).code === 'ENOSPC') throw error;
    return;
  }
  try {
    fs.writeSync(fd, Buffer.alloc(4096));
  } finally {
    fs.closeSync(fd);
    fs.rmSync(probe);
  }
}

function createEmpty(path: string, replace: boolean, mode?: number): void {
  // Without O_NONBLOCK, a pipe that nobody reads would hold this up.
  const fd = fs.openSync(path, O_WRONLY | O_CREAT | O_NONBLOCK | (replace ? O_TRUNC : O_EXCL), mode);
  try {
    if (!fs.fstatSync(fd).isFile()) throw new Error('it is a device or a pipe, with no space for a trace');
  } finally {
    fs.closeSync(fd);
  }
}

/** Throws if the path leads to the command's own input or output, as /dev/stdout does. */
function checkNotStandardStream(path: string): void {
  const id = fileIdentity(path)?.id;
  if (id === undefined || id === fileIdentity(devNull)?.id) return;
  const stream = ['stdin', 'stdout', 'stderr'].findLast((_, fd) => fileIdentity(fd)?.id === id);
  if (!stream) return;
  throw new GpuTracerError(
    'ERR_USAGE',
    `${path} is the command's own ${stream}, so it cannot hold the trace. Name a file with -o.`,
  );
}

/** At the first free name from `wanted` on. */
function createNew(wanted: string): string {
  checkRoom(wanted);
  for (let number = 1; ; number++) {
    const path = numbered(wanted, number);
    if (fs.existsSync(path + OLDER_SUFFIX)) continue;
    try {
      createEmpty(path, false);
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

function replace(wanted: string, earlier: EarlierTrace): string {
  checkRoom(wanted);
  // A link stays as it is, whatever becomes of the trace.
  const isLink = fs.lstatSync(wanted, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && !fs.existsSync(wanted)) createEmpty(wanted, true);
  const path = isLink ? fs.realpathSync(wanted) : wanted;
  const mode = earlier.take(path);
  createEmpty(path, true, mode);
  // The umask may have taken some of them away.
  if (mode !== undefined) fs.chmodSync(path, mode);
  removeOlderHalf(path);
  return path;
}

/**
 * Makes the empty file, in the temporary folder if it must, and returns its path; or undefined if it cannot. A trace
 * is replaced only if `named`, and `pattern` is its very path. Then `earlier` takes it.
 */
export function createTrace(pattern: string, named: boolean, earlier: EarlierTrace): string | undefined {
  const wanted = expand(pattern);
  checkNotStandardStream(wanted);
  try {
    return named && wanted === pattern ? replace(wanted, earlier) : createNew(wanted);
  } catch (error) {
    say(`Cannot write the trace ${wanted}: ${messageOf(error)}. Make room, or choose another path with -o.`);
  }
  try {
    const path = createNew(join(tmpdir(), `${basename(wanted, '.gputrace').slice(0, 100)}.gputrace`));
    say(`The trace goes to ${path} instead.`);
    return path;
  } catch {
    say('The command runs untraced.');
    return undefined;
  }
}

/** Makes one file of the two parts of a trace that kept the newest. Nobody may be writing to it. */
export async function joinParts(trace: string): Promise<void> {
  // Readers take both parts, so neither may hold any of the other if this is interrupted.
  const [older, joined] = [trace + OLDER_SUFFIX, `${trace}.joining`];
  try {
    await fs.promises.copyFile(older, joined, fs.constants.COPYFILE_FICLONE);
    await pipeline(fs.createReadStream(trace), fs.createWriteStream(joined, { flags: 'a' }));
    fs.rmSync(older);
    fs.renameSync(joined, trace);
  } finally {
    fs.rmSync(joined, { force: true });
  }
}
