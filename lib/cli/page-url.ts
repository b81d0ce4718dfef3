import { pathToFileURL } from 'node:url';
import { isFile } from '../util/is-file';
import { usageError } from './command';

const WITH_SCHEME = /^(https?|file):\/\//i;
/** As a development server prints it, and as people type it. */
const LOCAL_ADDRESS = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)([/?#]|$)/i;

/** The URL of the page that a word of the command line names. It is undefined if the word may be a command. */
export function pageUrlOf(word: string): string | undefined {
  if (/\.html?$/i.test(word) && isFile(word)) return pathToFileURL(word).href;
  const url = LOCAL_ADDRESS.test(word) ? `http://${word}` : word;
  if (!WITH_SCHEME.test(url)) return undefined;
  if (!URL.canParse(url))
    throw usageError('That is not a valid URL. Give one such as http://localhost:5173.');
  return new URL(url).href;
}
