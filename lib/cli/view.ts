import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../util/errors';
import { printable } from '../util/text';
import { printMessage } from '../util/write';
import { type Command, parse, usageError } from './command';
import { CONTENT_FLAGS, writeReport } from './report';

const SYNTAX = {
  usage: 'gpu-tracer view TRACE... [options]',
  flags: {
    ...CONTENT_FLAGS,
    output: {
      value: 'FILE',
      short: 'o',
      help: "Write the report here. Default: the first trace's path plus .html.",
    },
  },
  epilogue:
    "The report opens in the program that the variable BROWSER names, or else in the system's own choice.",
};

/** The program that opens a URL. Every other system has xdg-open. */
const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer.exe' };

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words } = parsed;
  if (words.length === 0) throw usageError(`Name a trace to view: ${SYNTAX.usage}`);
  const file = flags.output?.at(-1) ?? `${words[0]}.html`;
  await writeReport({ ...parsed, flags: { ...flags, format: ['html'], output: [file] } });

  const url = pathToFileURL(file).href;
  printMessage(`The report is at ${url}`);
  // A browser that was not running yet stays until the user closes it, so this does not wait for it.
  const opener = process.env.BROWSER || (OPENERS[process.platform] ?? 'xdg-open');
  const child = spawn(opener, [url], { detached: true, stdio: 'ignore' });
  child.unref();
  try {
    await once(child, 'spawn');
    return 0;
  } catch (error) {
    printMessage(
      `Cannot start a browser: ${printable(messageOf(error))}. Open that address yourself, or set BROWSER.`,
    );
    return 2;
  }
}

export const command: Command = { summary: 'Writes the HTML report of saved traces, and opens it.', main };
