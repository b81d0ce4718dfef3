// The files that stack frames name. stack-files.web.ts takes this file's place in a page.

import { fileURLToPath } from 'node:url';
import { packageFolder } from '../util/package-folder';

/** The copy that made the trace need not be the one that reads it. */
const OF_AN_INSTALLED_TRACER = /(^|[\\/])node_modules[\\/]gpu-tracer[\\/]/;

export function toPath(file: string): string {
  try {
    return file.startsWith('file:') ? fileURLToPath(file) : file;
  } catch {
    // The URL is of another operating system.
    return file;
  }
}

/** Whether a file is gpu-tracer's own. A linked copy of the package is not in node_modules. */
export function isInPackage(file: string): boolean {
  if (OF_AN_INSTALLED_TRACER.test(file)) return true;
  try {
    const folder = packageFolder();
    return file.startsWith(folder) && /^[\\/](dist|lib)[\\/]/.test(file.slice(folder.length));
  } catch {
    // A bundle that only reads traces has no installed package near it.
    return false;
  }
}
