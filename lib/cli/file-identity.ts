import { fstatSync, statSync } from 'node:fs';

export interface FileIdentity {
  /** Equal for all paths and descriptors that lead to one file. */
  readonly id: string;
  /** False for a pipe, a device or a folder. */
  readonly isRegularFile: boolean;
}

/** Identifies the file behind a path or a descriptor. Returns undefined if there is none, or it cannot be told. */
export function fileIdentity(file: string | number): FileIdentity | undefined {
  try {
    const stats =
      typeof file === 'number' ? fstatSync(file, { bigint: true }) : statSync(file, { bigint: true });
    // Windows gives all pipes and consoles the inode number 0.
    return stats.ino === 0n ? undefined : { id: `${stats.dev} ${stats.ino}`, isRegularFile: stats.isFile() };
  } catch {
    return undefined;
  }
}
