// Reads the config file of `gpu-tracer run`: JSON that may have a byte-order mark, comments and trailing commas.

import { readFileSync } from 'node:fs';
import {
  getNodeValue,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from '../../util/bundled/jsonc-parser';
import { decodeText } from '../../util/decode-text';
import { GpuTracerError, messageOf } from '../../util/errors';

function configError(path: string, why: string, cause?: unknown): GpuTracerError {
  return new GpuTracerError('ERR_CONFIG', `Cannot use the config file ${path}: ${why}`, { cause });
}

/** Describes a syntax error, as in "line 3: comma expected". */
function describeSyntaxError(text: string, { error, offset }: ParseError): string {
  const words = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  return `line ${text.slice(0, offset).split('\n').length}: ${words}`;
}

export function readConfigFile(path: string): Record<string, unknown> {
  let text: string;
  try {
    text = decodeText(readFileSync(path));
  } catch (cause) {
    throw configError(path, `${messageOf(cause)}. Check its path, and save it as UTF-8.`, cause);
  }
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length > 0) throw configError(path, `it is not JSON (${describeSyntaxError(text, errors[0])}).`);
  if (!tree) return {};
  if (tree.type !== 'object')
    throw configError(path, 'it must hold one object, such as { "detail": "submit" }.');

  // Without this check, the last value of a repeated key would silently win.
  const keys = tree.children!.map((property) => property.children![0].value as string);
  const repeated = keys.find((key, index) => keys.indexOf(key) < index);
  if (repeated !== undefined) {
    throw configError(path, `the key ${JSON.stringify(repeated)} is given twice. Remove one of the two.`);
  }
  return getNodeValue(tree) as Record<string, unknown>;
}
