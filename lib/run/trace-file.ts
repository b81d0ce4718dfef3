// The file to which every traced process appends: before they start, and after they end.

import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../errors';
import { say } from '../outputs/exporter';
import { OLDER_SUFFIX } from '../trace/format';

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

function createEmpty(path: string, replace: boolean): void {
  // Without O_NONBLOCK, a pipe that nobody reads would hold this up.
  const fd = fs.openSync(path, O_WRONLY | O_CREAT | O_NONBLOCK | (replace ? O_TRUNC : O_EXCL));
  try {
    if (!fs.fstatSync(fd).isFile()) throw new Error('it is a device or a pipe, with no space for a trace');
  } finally {
    fs.closeSync(fd);
  }
}

/** At `wanted`, or unless `replace`, at the first free name after it. */
function create(wanted: string, replace: boolean): string {
  const extension = extname(wanted);
  checkRoom(wanted);
  for (let number = 1; ; number++) {
    const path =
      number > 1 ? `${wanted.slice(0, wanted.length - extension.length)}-${number}${extension}` : wanted;
    if (!replace && fs.existsSync(path + OLDER_SUFFIX)) continue;
    try {
      createEmpty(path, replace);
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

/**
 * Makes the empty file, in the temporary folder if it must, and returns its path; or undefined if it cannot. An
 * earlier trace is replaced only if `named`, and `pattern` is its very path.
 */
export function createTrace(pattern: string, named: boolean): string | undefined {
  const wanted = expand(pattern);
  try {
    return create(wanted, named && wanted === pattern);
  } catch (error) {
    say(`Cannot write the trace ${wanted}: ${messageOf(error)}. Make room, or choose another path with -o.`);
  }
  try {
    const path = create(join(tmpdir(), `${basename(wanted, '.gputrace').slice(0, 100)}.gputrace`), false);
    say(`The trace goes to ${path} instead.`);
    return path;
  } catch {
    say('The command runs untraced.');
    return undefined;
  }
}

/** Makes one file of the two parts of a trace that kept the newest. Nobody may be writing to it. */
export async function joinParts(trace: string): Promise<void> {
  const older = trace + OLDER_SUFFIX;
  const { size } = fs.statSync(older);
  try {
    await pipeline(fs.createReadStream(trace), fs.createWriteStream(older, { flags: 'a' }));
  } catch (error) {
    fs.truncateSync(older, size);
    throw error;
  }
  fs.renameSync(older, trace);
}
