// What the recorder in a page gives as the file of a stack frame. From this, Node finds the frame's source.

import { splitColumn } from './position';

export interface RawFile {
  /** With its query, since that may choose what the server sends. */
  url: string;
  /** V8's hash of the text that runs. Empty if the page may not know it, or if it is not needed. */
  hash: string;
  /** Where the frame's function begins; 0 if that is not known. */
  startLine: number;
  startColumn: number;
  /** Also read the map if the script is a package's. */
  inPackages: boolean;
}

export function formatRawFile({ url, hash, startLine, startColumn, inPackages }: RawFile): string {
  return `${hash} ${startLine} ${startColumn} ${Number(inPackages)} ${url}`;
}

/** A copy of gpu-tracer/web in the page gives only the URL, without its query. */
export function parseRawFile(text: string): RawFile {
  const [before = '', hash = '', line = 0, column = 0, inPackages] =
    /^([\da-f]{0,64}) (\d{1,10}) (\d{1,10}) ([01]) /.exec(text) ?? [];
  const url = splitColumn(text.slice(before.length)).file;
  return { url, hash, startLine: Number(line), startColumn: Number(column), inPackages: inPackages === '1' };
}
