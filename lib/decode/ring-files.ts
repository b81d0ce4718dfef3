// The two files of a trace that keeps its newest work. Its writer may rename the newer to the older at any moment.

import { existsSync } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { OLDER_SUFFIX } from '../format/records';

/** Whether the open file is the one at `path`. Undefined if nothing is there. */
export function isAt(file: FileHandle, path: string): Promise<boolean | undefined> {
  return Promise.all([file.stat({ bigint: true }), stat(path, { bigint: true })]).then(
    ([own, named]) => own.ino === named.ino,
    () => undefined,
  );
}

/** Opens the files of a trace, the older first. Nothing lies between them, and nothing is in both. */
export async function openParts(path: string): Promise<FileHandle[]> {
  const olderPath = path + OLDER_SUFFIX;
  for (;;) {
    const files: FileHandle[] = [];
    try {
      const hasOlder = existsSync(olderPath);
      if (hasOlder) files.push(await open(olderPath));
      // In the middle of a rotation there is only the older.
      if (!hasOlder || existsSync(path)) files.push(await open(path));
      if (!hasOlder || (await isAt(files[0], olderPath))) return files.splice(0);
    } catch (error) {
      const wasRenamed =
        (error as NodeJS.ErrnoException).code === 'ENOENT' && [path, olderPath].some(existsSync);
      if (!wasRenamed) throw error;
    } finally {
      await Promise.all(files.map((file) => file.close()));
    }
  }
}
