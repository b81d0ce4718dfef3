// Reads a source map that a page has named, in bounded time and memory.

import { runInNewContext } from 'node:vm';
import { attempt } from '../../util/attempt';
import type { Code } from '../../util/source-maps/code';
import type { Mapping } from '../../util/source-maps/mapping';
import { type MapJson, mappingOf } from '../../util/source-maps/source-map';

/** Each line of a text or a map costs memory, however short it is. */
const MAX_LINES = 2 ** 20;
/** The decoded form takes about 20 times as many bytes. */
const MAX_MAPPINGS_LENGTH = 16 * 2 ** 20;
const MAX_PARSING_MS = 5000;
const MAX_NAME_LENGTH = 1024;

/** What is looked at before the map is decoded. */
interface Outline {
  mappings?: string;
  sourcesContent?: (string | null)[];
  sections?: { offset: { line: number }; map: Outline }[];
}

export function hasTooManyLines(text: string, lineEnd = /[\n\r\u2028\u2029]/g): boolean {
  let lines = 0;
  while (lines <= MAX_LINES && lineEnd.test(text)) lines++;
  return lines > MAX_LINES;
}

function isTooLarge(map: Outline): boolean {
  const { sections = [{ offset: { line: 0 }, map }] } = map;
  if (sections.some(({ offset, map }) => !(offset.line <= MAX_LINES) || map.sections)) return true;
  const mappings = sections.map(({ map }) => map.mappings).join(';');
  const sources = sections.flatMap(({ map }) => map.sourcesContent ?? []);
  return (
    mappings.length > MAX_MAPPINGS_LENGTH ||
    hasTooManyLines(mappings, /;/g) ||
    sources.some((text) => hasTooManyLines(text ?? ''))
  );
}

/** A map that could be decoded may still refer to a source that it lacks, or have a name that is no text. */
function checked(mapping: Mapping): Mapping {
  const isCount = (value: number): boolean => value >= 1 && value < 2 ** 31;
  return {
    onlySource: mapping.onlySource,
    find(line, column) {
      const found = attempt(() => mapping.find(line, column));
      return found && isCount(found.line) && isCount(found.column) ? found : undefined;
    },
    nameOf(line, column, name) {
      const found: unknown = attempt(() => mapping.nameOf?.(line, column, name));
      return typeof found === 'string' ? found.slice(0, MAX_NAME_LENGTH) : undefined;
    },
  };
}

/** It throws an error whose message can follow "because". */
export function mappingOfUntrusted(text: string, fileOf: (source: string) => string, code?: Code): Mapping {
  const parse = (): Mapping | undefined => {
    // A server may put this line first, so that the map cannot be loaded as a script.
    const json: unknown = JSON.parse(text.replace(/^\)\]\}'.*/, ''));
    return isTooLarge(json as Outline) ? undefined : mappingOf(json as MapJson, { fileOf }, code);
  };
  let mapping: Mapping | undefined;
  try {
    mapping = runInNewContext('parse()', { parse }, { timeout: MAX_PARSING_MS }) as Mapping | undefined;
  } catch (cause) {
    if ((cause as { code?: string }).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT')
      throw new Error('its source map is broken', { cause });
  }
  if (!mapping) throw new Error('its source map is too large');
  return checked(mapping);
}
