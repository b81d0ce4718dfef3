import { readFileSync } from 'node:fs';
import { findSourceMap, SourceMap, type SourceMapPayload } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const toPath = (file: string): string => (file.startsWith('file:') ? fileURLToPath(file) : file);

interface LocatedMap {
  map: SourceMap;
  /** The URL that the map's source paths are relative to. */
  base: URL;
}

const maps = new Map<string, LocatedMap | undefined>();

/**
 * Finds a file's source map. Node has it only with --enable-source-maps, so otherwise it is read from the file's
 * sourceMappingURL.
 */
function readMap(file: string): LocatedMap | undefined {
  const known = findSourceMap(file);
  if (known) return { map: known, base: pathToFileURL(file) };
  const reference = /\/\/# sourceMappingURL=(\S+)\s*$/.exec(readFileSync(file, 'utf8'))?.[1];
  if (!reference) return undefined;
  const inline = reference.startsWith('data:');
  const url = inline ? pathToFileURL(file) : new URL(reference, pathToFileURL(file));
  const json = inline
    ? Buffer.from(reference.slice(reference.indexOf(',') + 1), 'base64')
    : readFileSync(url);
  const map = new SourceMap(JSON.parse(json.toString()) as SourceMapPayload);
  const { sourceRoot } = map.payload;
  return { map, base: sourceRoot ? new URL(sourceRoot.replace(/\/?$/, '/'), url) : url };
}

/** Where a place in a generated file came from; undefined if it has no source map. All numbers count from 1. */
export function originalLocation(
  file: string,
  line: number,
  column: number,
): { file: string; line: number; column: number } | undefined {
  try {
    if (!maps.has(file)) maps.set(file, undefined).set(file, readMap(file));
    const located = maps.get(file);
    const entry = located?.map.findEntry(line - 1, column - 1);
    if (!located || !entry || !('originalSource' in entry) || !entry.originalSource) return undefined;
    return {
      file: toPath(new URL(entry.originalSource, located.base).href),
      line: entry.originalLine + 1,
      column: entry.originalColumn + 1,
    };
  } catch {
    // If the map is missing or broken, the caller falls back to the location in the generated file.
    return undefined;
  }
}
