// Windows can start only executables. A command such as npm is a .cmd script, which needs cmd.exe and its quoting
// rules.

import { lstatSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

const CMD_SCRIPT = /\.(bat|cmd)$/i;

/** The Store's python and pwsh are links that can be run, but that stat() refuses to follow, with EACCES. */
function isCommand(path: string): boolean {
  try {
    return !lstatSync(path).isDirectory();
  } catch {
    // It does not exist, or is in a folder that this user may not read.
    return false;
  }
}

function findCommand(name: string): string | undefined {
  const { PATH = '', PATHEXT = '.COM;.EXE;.BAT;.CMD' } = process.env;
  const folders = /[\\/]/.test(name) ? ['.'] : ['.', ...PATH.replaceAll('"', '').split(delimiter)];
  const suffixes = CMD_SCRIPT.test(name) ? [''] : PATHEXT.split(delimiter).filter(Boolean);
  return folders
    .flatMap((folder) => suffixes.map((suffix) => resolve(folder, name + suffix)))
    .find(isCommand);
}

/**
 * Quotes an argument for cmd.exe. Inside quotes it takes everything but % literally, however often a script passes
 * the argument on. A quote is doubled so that it does not end the quoting. Each percent sign is followed by
 * `%cd:~,%`, which expands to nothing and keeps it from starting a variable's name.
 */
function quote(word: string): string {
  if (/^[\w+./:@\\-]+$/.test(word)) return word;
  if (/[\r\n]/.test(word)) throw new Error('a batch file cannot take an argument with a line break');
  const escaped = word.replace(/(\\+)("|$)/g, '$1$1$2').replaceAll('"', '""');
  return `"${escaped.replaceAll('%', '%%cd:~,%')}"`;
}

/**
 * The arguments that start a command through cmd.exe, to be passed verbatim. Undefined if the command needs no shell.
 */
export function throughShell([name, ...args]: string[]): string[] | undefined {
  const file = process.platform === 'win32' ? findCommand(name) : undefined;
  if (!file || !CMD_SCRIPT.test(file)) return undefined;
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
