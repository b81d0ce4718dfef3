import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { OLDER_SUFFIX } from '../../format/records';

/**
 * The trace that a run replaces, kept in case the command fails without tracing anything, as a mistyped one does. Its
 * files have no name meanwhile, so none is left behind however `run` ends.
 */
export class EarlierTrace {
  readonly #files: { path: string; descriptor: number; stats: fs.Stats }[] = [];

  /** Takes away the files of the trace at `path`, if there is one, and returns its permissions. */
  take(path: string): number | undefined {
    for (const part of [path, path + OLDER_SUFFIX]) {
      try {
        const stats = fs.statSync(part);
        if (!stats.isFile() || stats.size === 0) continue;
        const descriptor = fs.openSync(part, 'r+');
        // On Windows, an open file that is removed keeps its name until it is closed.
        const aside = `${part}.${process.pid}.earlier`;
        fs.renameSync(part, aside);
        fs.rmSync(aside);
        this.#files.push({ path: part, descriptor, stats });
      } catch {
        // There is none, or it cannot be moved: then it is overwritten where it lies.
      }
    }
    return this.#files[0]?.stats.mode;
  }

  /** Puts them back. Returns whether there were any. */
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
