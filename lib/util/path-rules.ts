// How a trace file shortens paths, so that it does not give away where things lie on the machine.

import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageFolder } from './package-folder';

/** The folders with a package.json, from the current one upwards. */
function packageFolders(): string[] {
  const found = [];
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, 'package.json'))) found.push(folder);
  return found;
}

const projectFolder = (): string => packageFolders()[0] ?? process.cwd();

/** The root of a monorepo holds the project's siblings and its hoisted packages. A stray package.json at home is none. */
function workspaceRule(): [string, string] | undefined {
  const root = packageFolders()
    .slice(1)
    .findLast((folder) => !join(homedir(), sep).startsWith(folder + sep));
  return root === undefined ? undefined : [root, relative(projectFolder(), root) + sep];
}

/** Readers know the tracer's own frames by this folder, wherever the package lies. */
const ownRule = (name: string): [string, string] => [
  join(packageFolder(), name),
  `node_modules/gpu-tracer/${name}${sep}`,
];

/** Each gives a folder, and what replaces it. */
const RULES: (() => [string, string] | undefined)[] = [
  () => ownRule('dist'),
  () => ownRule('lib'),
  () => [projectFolder(), ''],
  workspaceRule,
  () => [homedir(), `~${sep}`],
  () => [realpathSync(homedir()), `~${sep}`],
];

/** Fields with tabs between them: the start of a path, what replaces that, and so on. The first that fits is used. */
export function pathRules(): string {
  return RULES.flatMap((rule) => {
    try {
      const [found, short] = rule() ?? ['', ''];
      const folder = join(found, '.', sep);
      const isUsable = folder !== dirname(folder) && folder !== `.${sep}` && !folder.includes('\t');
      return isUsable ? [folder, short, pathToFileURL(folder).href, short] : [];
    } catch {
      // There is no such folder: it has been deleted, the user has no home, or the package is in a bundle.
      return [];
    }
  }).join('\t');
}
