// The files that stack frames name. stack-files.web.ts takes this file's place in a page.

import { packageFolder } from '../util/package-folder';

export { toPath } from '../util/source-maps/files';

/** The copy that made the trace need not be the one that reads it. */
const OF_AN_INSTALLED_TRACER = /(^|[\\/])node_modules[\\/]gpu-tracer[\\/]/;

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
