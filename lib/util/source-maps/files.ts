// The files that scripts and source maps name.

import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isFile } from '../is-file';

export const IN_A_PACKAGE = /(^|[\\/])node_modules[\\/]/;

/** Whether it is one of this package's own scripts. In a bundle, they cannot be told from the program's. */
export function isOwnScript(path: string): boolean {
  const folder = /^(.*[\\/])util[\\/]source-maps$/.exec(__dirname)?.[1];
  return folder !== undefined && path.startsWith(folder);
}

export function toPath(file: string): string {
  try {
    return file.startsWith('file:') ? fileURLToPath(file) : file;
  } catch {
    // The URL is of another operating system.
    return file;
  }
}

const isAbsoluteFile = (path: string): boolean => isAbsolute(path) && isFile(path);

/** Undefined unless it is an ordinary file. To read a pipe, such as /dev/stdin, would hang the program. */
export function readText(path: string): string | undefined {
  try {
    return isAbsoluteFile(path) ? readFileSync(path, 'utf8').replace(/^\uFEFF/, '') : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The path of a source. webpack's URLs count from the project's folder, which they do not name, so that is looked for
 * above `bundle`. A source that is not found keeps its URL.
 */
export function sourcePath(url: string, bundle: string): string {
  const match = /^webpack(?:-internal)?:\/\/(?:@[^/]+\/)?[^/]*\/([^?]+)/.exec(url);
  if (!match) return toPath(url);
  let folder = isAbsolute(bundle) ? bundle : (process.argv[1] ?? '');
  while (folder !== dirname(folder)) {
    folder = dirname(folder);
    if (isAbsoluteFile(join(folder, match[1]))) return join(folder, match[1]);
  }
  return match[0];
}
