// The source maps of the scripts that run in this process.

import { findSourceMap } from 'node:module';
import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Code } from './code';
import { readText, sourcePath, toPath } from './files';
import type { Mapping } from './mapping';
import { decodeDataUrl, type MapJson, mappingOf, type Sources } from './source-map';

function onDisk(base: string | undefined, script: string): Sources {
  return { base, fileOf: (source) => sourcePath(source, script), textOf: readText };
}

/** The map that a script's comment names; undefined if there is none, or it is missing or broken. */
export function mapNamedIn(code: Code, script: string): Mapping | undefined {
  const { mapUrl } = code;
  if (!mapUrl) return undefined;
  try {
    const own = isAbsolute(script) ? pathToFileURL(script).href : undefined;
    if (mapUrl.startsWith('data:')) return mappingOf(decodeDataUrl(mapUrl), onDisk(own, script), code);
    const { href } = new URL(mapUrl, own);
    const json = readText(toPath(href));
    return json === undefined ? undefined : mappingOf(json, onDisk(href, script), code);
  } catch {
    return undefined;
  }
}

/** The map that Node has kept, as it does with --enable-source-maps, under tsx, and while it collects coverage. */
export function mapKeptByNode(name: string): Mapping | undefined {
  try {
    const payload = findSourceMap(name)?.payload;
    return payload && mappingOf(payload as MapJson, onDisk(undefined, toPath(name)));
  } catch {
    return undefined;
  }
}
