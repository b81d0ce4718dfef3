// A source map as a Mapping. Nothing here reads a file.

import type * as Library from '../bundled/trace-mapping';
import { memoize } from '../memoize';
import { Code } from './code';
import { columnOfName, nameAt } from './function-names';
import type { Mapping } from './mapping';

const library = (): typeof Library => require('../bundled/trace-mapping') as typeof Library;

export type MapJson = Parameters<typeof Library.AnyMap>[0];

/** Where the sources of a map are. */
export interface Sources {
  /** The URL from which the map's paths count. Without it, they stay relative. */
  readonly base?: string | undefined;
  fileOf(source: string): string;
  /** The text of a file that the map does not hold. */
  textOf?(file: string): string | undefined;
}

/** `code` is the script's if that is known. It throws if the map is broken. */
export function mappingOf(json: MapJson, sources: Sources, code?: Code): Mapping {
  const { AnyMap, LEAST_UPPER_BOUND, originalPositionFor, sourceContentFor, traceSegment } = library();
  const map = new AnyMap(json, sources.base);
  const pathOf = memoize((source: string) => sources.fileOf(source));
  const codeOf = memoize((source: string) => {
    return new Code(sourceContentFor(map, source) ?? sources.textOf?.(pathOf(source)) ?? '');
  });
  const original = (line: number, column: number) => {
    const needle = { line, column: Math.max(0, column - 1) };
    if (line < 1) return undefined;
    // The indentation of a line belongs to what follows it.
    const isIndent = !traceSegment(map, line - 1, needle.column) && !code?.line(line).slice(0, column).trim();
    const found = originalPositionFor(map, isIndent ? { ...needle, bias: LEAST_UPPER_BOUND } : needle);
    return found.source === null ? undefined : { ...found, source: found.source };
  };
  // This decodes the map, so that a broken one fails here.
  original(1, 1);

  return {
    onlySource: map.sources.length === 1 ? pathOf(map.resolvedSources[0]) : undefined,
    find(line, column) {
      const found = original(line, column);
      return found && { file: pathOf(found.source), line: found.line, column: found.column + 1 };
    },
    nameOf(line, column, name) {
      const at = code && columnOfName(code.line(line), column, name);
      const segment = at && traceSegment(map, line - 1, at - 1);
      if (segment && segment[0] === at - 1 && segment.length === 5) return map.names[segment[4]];
      // A minifier drops the name of a function that is used once, and some maps have no names.
      const start = original(line, column);
      return start && nameAt(codeOf(start.source).line(start.line), start.column + 1);
    },
  };
}

export function decodeDataUrl(url: string): string {
  const comma = url.indexOf(',');
  const data = url.slice(comma + 1);
  return url.slice(0, comma).endsWith(';base64')
    ? Buffer.from(data, 'base64').toString()
    : decodeURIComponent(data);
}
