import { readFileSync } from 'node:fs';
import { findSourceMap, SourceMap, type SourceMapPayload } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { SourceLocation } from '../model/types';

/** A function whose caller is to be found on the stack. */
export type Callee = (...args: never[]) => unknown;

const toPath = (file: string): string => (file.startsWith('file:') ? fileURLToPath(file) : file);

/** Captures the stack frame that called `callee`, and returns what `format` returns for it. */
function captureFrame(callee: Callee, format: typeof Error.prepareStackTrace): unknown {
  const { prepareStackTrace, stackTraceLimit } = Error;
  // Unlike an assignment, Reflect.set does not throw under --frozen-intrinsics.
  Reflect.set(Error, 'prepareStackTrace', format);
  Reflect.set(Error, 'stackTraceLimit', 1);
  try {
    const holder: { stack?: unknown } = {};
    Error.captureStackTrace(holder, callee);
    return holder.stack;
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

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

function originalLocation(file: string, line: number, column: number): SourceLocation | undefined {
  try {
    if (!maps.has(file)) maps.set(file, undefined).set(file, readMap(file));
    const located = maps.get(file);
    const entry = located?.map.findEntry(line - 1, column - 1);
    if (!located || !entry || !('originalSource' in entry) || !entry.originalSource) return undefined;
    return { file: toPath(new URL(entry.originalSource, located.base).href), line: entry.originalLine + 1 };
  } catch {
    // If the map is missing or broken, the caller falls back to the location in the generated file.
    return undefined;
  }
}

/**
 * Reads the location from a formatted stack trace. Test runners compile in memory, and apply their source maps only
 * in Error.prepareStackTrace.
 */
function locationFromFormattedStack(callee: Callee): SourceLocation | undefined {
  const stack = Error.prepareStackTrace && captureFrame(callee, Error.prepareStackTrace);
  const match = typeof stack === 'string' ? /at (?:.*? \()?(.+):(\d+):\d+\)?$/.exec(stack) : null;
  return match ? { file: toPath(match[1]), line: Number(match[2]) } : undefined;
}

/**
 * The location from which `callee` was called, through source maps. This takes microseconds, so it is done once for
 * each name.
 */
export function callSiteOf(callee: Callee): SourceLocation | undefined {
  const frames = captureFrame(callee, (_, sites) => sites);
  const site = Array.isArray(frames) ? (frames[0] as NodeJS.CallSite | undefined) : undefined;
  const name = site?.getFileName();
  if (!site || !name) return undefined;
  const [file, line] = [toPath(name), site.getLineNumber() ?? 0];
  const place = originalLocation(file, line, site.getColumnNumber() ?? 0) ??
    locationFromFormattedStack(callee) ?? { file, line };
  return { ...place, function: site.getFunctionName() ?? undefined };
}
