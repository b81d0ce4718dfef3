// Windows starts only programs. A command such as npm is a batch file, which needs cmd.exe and its rules for quoting.

import { statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

const BATCH_FILE = /\.(bat|cmd)$/i;

function findCommand(name: string): string | undefined {
  const { PATH = '', PATHEXT = '.COM;.EXE;.BAT;.CMD' } = process.env;
  const folders = /[\\/]/.test(name) ? ['.'] : ['.', ...PATH.replaceAll('"', '').split(delimiter)];
  const suffixes = BATCH_FILE.test(name) ? [''] : PATHEXT.split(delimiter).filter(Boolean);
  return folders
    .flatMap((folder) => suffixes.map((suffix) => resolve(folder, name + suffix)))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

/**
 * Within quotes cmd.exe takes all but % literally, however often a batch file passes the word on. A doubled quote
 * keeps it within them, and `%cd:~,%`, which is empty, keeps a percent sign from naming a variable.
 */
function quote(word: string): string {
  if (/^[\w+./:@\\-]+$/.test(word)) return word;
  if (/[\r\n]/.test(word)) throw new Error('a batch file cannot take an argument with a line break');
  const escaped = word.replace(/(\\+)("|$)/g, '$1$1$2').replaceAll('"', '""');
  return `"${escaped.replaceAll('%', '%%cd:~,%')}"`;
}

/** The words that run a command through cmd.exe, to be passed on verbatim; undefined if it needs no shell. */
export function throughShell([name, ...args]: string[]): string[] | undefined {
  const file = process.platform === 'win32' ? findCommand(name) : undefined;
  if (!file || !BATCH_FILE.test(file)) return undefined;
  return [
    process.env.ComSpec ?? 'cmd.exe',
    '/d',
    '/e:on',
    '/v:off',
    '/s',
    '/c',
    `"${[file, ...args].map(quote).join(' ')}"`,
  ];
}
