// How a trace file shortens paths, so that it does not give away where things lie on the machine.

import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageFolder } from './package-folder';

/** The nearest folder with a package.json, from the current one upwards. Without one it is the current folder. */
function projectFolder(): string {
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, 'package.json'))) return folder;
  return process.cwd();
}

/** Readers know the tracer's own frames by this folder, wherever the package lies. */
const ownFolder = (name: string) =>
  [() => join(packageFolder(), name), `node_modules/gpu-tracer/${name}${sep}`] as const;

const RULES = [
  ownFolder('dist'),
  ownFolder('lib'),
  [projectFolder, ''],
  [homedir, `~${sep}`],
  [() => realpathSync(homedir()), `~${sep}`],
] as const;

/** Fields with tabs between them: the start of a path, what replaces that, and so on. The first that fits is used. */
export function pathRules(): string {
  return RULES.flatMap(([find, short]) => {
    try {
      const folder = join(find(), '.', sep);
      const isUsable = folder !== dirname(folder) && folder !== `.${sep}` && !folder.includes('\t');
      return isUsable ? [folder, short, pathToFileURL(folder).href, short] : [];
    } catch {
      // There is no such folder: it has been deleted, the user has no home, or the package is in a bundle.
      return [];
    }
  }).join('\t');
}
