// JSON as people write it: with a byte-order mark, CRLF, comments and trailing commas.

import { readFileSync } from 'node:fs';
import { decodeText } from '../../util/decode-text';
import { GpuTracerError, messageOf } from '../../util/errors';

/** The patterns below match whole strings first, so that they never look inside one. */
const STRING = /"(?:[^"\\\n]|\\.)*"/.source;
const COMMENTS = new RegExp(`(${STRING})|//[^\\r\\n]*|/\\*[^]*?\\*/`, 'g');
const TRAILING_COMMAS = new RegExp(`(${STRING})|,(?=\\s*[}\\]])`, 'g');
const KEYS = new RegExp(`(${STRING})(\\s*:)?`, 'g');

function refusal(path: string, why: string, cause?: unknown): GpuTracerError {
  return new GpuTracerError('ERR_CONFIG', `Cannot use the config file ${path}: ${why}`, { cause });
}

/** Blanks out what JSON forbids, so that all else keeps its position. */
function toStrictJson(source: string): string {
  const blank = (match: string, string?: string): string => string ?? match.replace(/[^\n]/g, ' ');
  return source.replace(COMMENTS, blank).replace(TRAILING_COMMAS, blank);
}

function parse(path: string, json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (cause) {
    const [, what, position] = /^(.*?)(?: in JSON)? at position (\d+)/.exec(messageOf(cause)) ?? [];
    const where = position && `line ${json.slice(0, Number(position)).split('\n').length}: ${what}`;
    throw refusal(path, `it is not JSON (${where ?? messageOf(cause).replace(/\s+/g, ' ')}).`, cause);
  }
}

export function readConfigFile(path: string): Record<string, unknown> {
  let json: string;
  try {
    json = toStrictJson(decodeText(readFileSync(path)));
  } catch (cause) {
    throw refusal(path, `${messageOf(cause)}. Check its path, and save it as UTF-8.`, cause);
  }
  const config = json.trim() ? parse(path, json) : {};
  if (typeof config !== 'object' || config === null || Array.isArray(config)) {
    throw refusal(path, 'it must hold one object, such as { "detail": "submit" }.');
  }
  // JSON.parse would take the last without a word.
  const keys = [...json.matchAll(KEYS)].flatMap(([, string, colon]) => (colon ? [string] : []));
  const repeated = keys.find((key, index) => keys.indexOf(key) < index);
  if (repeated) throw refusal(path, `${repeated} is given twice. Keep one.`);
  return config as Record<string, unknown>;
}
