import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { OLDER_SUFFIX } from '../../format/records';

/**
 * Keeps the trace that `gpu-tracer run` is about to replace, so that it can be restored if the command fails without
 * tracing anything, as a mistyped command does. The files are unlinked and held open, so nothing is left behind
 * however the process ends.
 */
export class EarlierTrace {
  readonly #files: { path: string; descriptor: number; stats: fs.Stats }[] = [];

  /** Opens and unlinks the files of the trace at `path`, if there is one. Returns its file mode. */
  take(path: string): number | undefined {
    for (const part of [path, path + OLDER_SUFFIX]) {
      try {
        const stats = fs.statSync(part);
        if (!stats.isFile() || stats.size === 0) continue;
        const descriptor = fs.openSync(part, 'r+');
        // The file is renamed first, because on Windows a deleted file keeps its name for as long as it is open.
        const aside = `${part}.${process.pid}.earlier`;
        fs.renameSync(part, aside);
        fs.rmSync(aside);
        this.#files.push({ path: part, descriptor, stats });
      } catch {
        // The file does not exist or cannot be moved. In the second case it will be overwritten in place.
      }
    }
    return this.#files[0]?.stats.mode;
  }

  /** Writes the files back to their paths. Returns whether there were any. */
  async restore(): Promise<boolean> {
    const files = this.#files.splice(0);
    for (const { path, descriptor, stats } of files) {
      await pipeline(
        fs.createReadStream('', { fd: descriptor }),
        fs.createWriteStream(path, { mode: stats.mode }),
      );
      fs.utimesSync(path, stats.atime, stats.mtime);
    }
    return files.length > 0;
  }
}
