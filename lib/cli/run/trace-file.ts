// Creates the file to which every traced process appends, and joins its parts after the processes have ended.

import fs from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { GpuTracerError, messageOf } from '../../util/errors';
import { claimPath } from '../../util/path-claims';
import { printMessage } from '../../util/write';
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

/**
 * Throws if the disk is full. It writes a temporary file beside `trace`, because an empty file can be created even on
 * a full disk.
 */
export function checkDiskSpace(trace: string): void {
  const probe = `${trace}.${process.pid}`;
  let fd: number;
  try {
    fd = fs.openSync(probe, 'wx');
  } catch (error) {
    // Other errors prove nothing: the user may be allowed to write the trace but not to create a file beside it.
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
  // Without O_NONBLOCK, opening a named pipe that has no reader would block.
  const fd = fs.openSync(path, O_WRONLY | O_CREAT | O_NONBLOCK | (replace ? O_TRUNC : O_EXCL), mode);
  try {
    if (!fs.fstatSync(fd).isFile())
      throw new Error('it is a device or a pipe, and a trace needs a regular file');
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

/** Creates an empty trace at `wanted`, or at the first numbered variant of that name that is free. */
function createNew(wanted: string): string {
  checkDiskSpace(wanted);
  for (let number = 1; ; number++) {
    const path = numbered(wanted, number);
    if (fs.existsSync(path + OLDER_SUFFIX)) continue;
    try {
      if (claimPath(path, 'run', () => createEmpty(path, false))) return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

function replace(wanted: string, earlier: EarlierTrace): string {
  checkDiskSpace(wanted);
  // If the path is a symbolic link, its target is replaced and the link is kept.
  const isLink = fs.lstatSync(wanted, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && !fs.existsSync(wanted)) createEmpty(wanted, true);
  const path = isLink ? fs.realpathSync(wanted) : wanted;
  const claim = claimPath(path, 'run', () => {
    const mode = earlier.take(path);
    createEmpty(path, true, mode);
    // The umask may have removed some of the earlier trace's permissions.
    if (mode !== undefined) fs.chmodSync(path, mode);
    removeOlderHalf(path);
  });
  if (claim) return path;
  const other = createNew(wanted);
  printMessage(`Another run or tracer is writing ${wanted}, so this trace goes to ${other}.`);
  return other;
}

/**
 * Creates the empty trace file and returns its path. If that fails it tries the temporary folder, and if that fails
 * too it returns undefined. An existing trace is replaced only if the user gave -o (`named`) and `pattern` has no
 * placeholders. `earlier` then keeps the old trace.
 */
export function createTrace(pattern: string, named: boolean, earlier: EarlierTrace): string | undefined {
  const wanted = expand(pattern);
  checkNotStandardStream(wanted);
  try {
    return named && wanted === pattern ? replace(wanted, earlier) : createNew(wanted);
  } catch (error) {
    printMessage(
      `Cannot write the trace ${wanted}: ${messageOf(error)}. Make room, or choose another path with -o.`,
    );
  }
  try {
    const path = createNew(join(tmpdir(), `${basename(wanted, '.gputrace').slice(0, 100)}.gputrace`));
    printMessage(`The trace goes to ${path} instead.`);
    return path;
  } catch {
    printMessage('The command runs untraced.');
    return undefined;
  }
}

/** Joins the two parts that --keep newest leaves into one file. No process may be writing to the trace. */
export async function joinParts(trace: string): Promise<void> {
  // The parts are joined in a third file. Readers read both parts, so appending in place would repeat zones if it
  // were interrupted.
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
