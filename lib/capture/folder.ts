// Reads and saves the folder of a capture.

import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../util/attempt';
import { decodeText } from '../util/decode-text';
import { GpuTracerError, messageOf } from '../util/errors';
import { isFile } from '../util/is-file';
import { sum } from '../util/sum';
import { formatBytes, formatCount, formatJson } from '../util/text';
import {
  type Capture,
  CAPTURE_VERSION,
  dataFilesOf,
  MANIFEST_FILE,
  MAX_CAPTURE_BYTES,
  WGSL_FILE,
} from './format';

const MAX_WGSL_BYTES = 2 ** 20;
const MAX_MANIFEST_BYTES = 8 * MAX_WGSL_BYTES;
/** Only their owner may read the user's data. */
const [FOLDER_MODE, FILE_MODE] = [0o700, 0o600];

export interface StoredCapture {
  readonly folder: string;
  readonly capture: Capture;
}

export const captureError = (message: string): GpuTracerError => new GpuTracerError('ERR_CAPTURE', message);

function readText(path: string, maxBytes: number): string {
  try {
    if (statSync(path).size > maxBytes) throw new Error(`it is larger than ${formatBytes(maxBytes)}`);
    return decodeText(readFileSync(path));
  } catch (error) {
    throw captureError(`Cannot read ${path}: ${messageOf(error)}.`);
  }
}

export const readWgsl = (path: string): string => readText(path, MAX_WGSL_BYTES);

/** Whether the user has changed the folder's copy of the code, and not only its line ends. */
export function isEdited({ folder, capture }: StoredCapture): boolean {
  const path = join(folder, WGSL_FILE);
  const plain = (code: string): string => code.replace(/\s*\n/g, '\n').trim();
  return isFile(path) && plain(readWgsl(path)) !== plain(capture.wgsl);
}

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null;
const isText = (value: unknown): boolean => typeof value === 'string';

/** WebGPU checks the rest when it is given it. */
const FIELDS: Record<Exclude<keyof Capture, 'version'>, (capture: Capture) => boolean> = {
  name: ({ name }) => isText(name),
  identity: ({ identity }) => isText(identity),
  wgsl: ({ wgsl }) => isText(wgsl),
  entryPoint: ({ entryPoint }) => isText(entryPoint),
  constants: ({ constants }) => Object.values(constants).every(Number.isFinite),
  workgroups: ({ workgroups }) =>
    workgroups.length === 3 && workgroups.every((count) => isCount(count) && count > 0),
  immediates: ({ immediates }) => immediates.every(isCount),
  resources: ({ resources }) =>
    resources.every((each) =>
      each.kind === 'sampler'
        ? isObject(each.descriptor)
        : isCount(each.bytes / 4) &&
          (each.kind === 'buffer' || (each.levels <= 32 && each.size.every(isCount))),
    ),
  bindings: ({ bindings, resources }) =>
    bindings.every(
      ({ group, binding, resource }) =>
        [group, binding, resource].every(isCount) && group < 32 && resource < resources.length,
    ),
  origin: ({ origin }) =>
    [origin.adapter, origin.browser ?? '', ...origin.dawnFlags, ...origin.features].every(isText) &&
    isObject(origin.limits),
  dispatch: ({ dispatch }) => [dispatch.number, dispatch.alike, dispatch.all].every(isCount),
};

export function readCapture(folder: string): StoredCapture {
  const path = join(folder, MANIFEST_FILE);
  if (!isFile(path))
    throw captureError(
      `${folder} is not a capture, because it has no ${MANIFEST_FILE}. Make one with "gpu-tracer explain NAME --save FOLDER -- COMMAND".`,
    );
  const damaged = (what: string): GpuTracerError =>
    captureError(`The capture in ${folder} is damaged: ${what}. Copy it or make it again.`);
  const text = readText(path, MAX_MANIFEST_BYTES);
  const capture = attempt(() => JSON.parse(text) as Capture);
  if (!capture || !isCount(capture.version)) throw damaged(`${MANIFEST_FILE} is not JSON with a version`);
  if (capture.version > CAPTURE_VERSION)
    throw captureError(
      `The capture in ${folder} has version ${capture.version}, and this release reads up to ${CAPTURE_VERSION}. Update gpu-tracer.`,
    );
  for (const [name, isValid] of Object.entries(FIELDS))
    if (!attempt(() => isValid(capture))) throw damaged(`"${name}" in ${MANIFEST_FILE} is missing or wrong`);
  const files = dataFilesOf(capture);
  if (sum(files.map(([, bytes]) => bytes)) > 2 * MAX_CAPTURE_BYTES)
    throw damaged(`it is past the limit of ${formatBytes(MAX_CAPTURE_BYTES)}`);
  for (const [name, bytes] of files) {
    if (statSync(join(folder, name), { throwIfNoEntry: false })?.size !== bytes)
      throw damaged(`${name} is missing, or does not have ${formatCount(bytes)} bytes`);
  }
  return { folder, capture };
}

/** It throws if saving to this folder would lose anything but an earlier capture. */
export function checkSaveFolder(folder: string): void {
  try {
    if (!existsSync(folder) || readdirSync(folder).length === 0) return;
  } catch (error) {
    throw captureError(`Cannot save in ${folder}: ${messageOf(error)}. Name a new folder.`);
  }
  if (!isFile(join(folder, MANIFEST_FILE)))
    throw captureError(`${folder} is not empty. Name a new folder with --save.`);
  if (isEdited(readCapture(folder)))
    throw captureError(
      `${join(folder, WGSL_FILE)} has been edited. Rename it, or name a new folder with --save.`,
    );
}

/** It replaces an earlier capture, and leaves the user's own files. */
export function saveCapture({ folder: from, capture }: StoredCapture, folder: string): void {
  checkSaveFolder(folder);
  try {
    if (isFile(join(folder, MANIFEST_FILE)))
      for (const name of [...dataFilesOf(readCapture(folder).capture).map(([each]) => each), MANIFEST_FILE])
        rmSync(join(folder, name));
    mkdirSync(folder, { recursive: true, mode: FOLDER_MODE });
    for (const [name] of dataFilesOf(capture)) {
      chmodSync(join(from, name), FILE_MODE);
      copyFileSync(join(from, name), join(folder, name));
    }
    writeFileSync(join(folder, WGSL_FILE), capture.wgsl, { mode: FILE_MODE });
    writeFileSync(join(folder, MANIFEST_FILE), formatJson(capture), { mode: FILE_MODE });
  } catch (error) {
    throw captureError(`Cannot save the capture in ${folder}: ${messageOf(error)}.`);
  }
}
