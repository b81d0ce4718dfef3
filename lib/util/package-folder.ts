// Finds the folder in which the package is installed. A bundler copies the package's JavaScript, but its native
// libraries and the script of its Worker stay in that folder.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { GpuTracerError } from './errors';
import { VERSION } from './version';

function findFromBundle(place: string): string {
  const failure = (found: string, cause?: unknown): GpuTracerError =>
    new GpuTracerError(
      'ERR_NATIVE_LOAD',
      `gpu-tracer ${VERSION} is in a bundle, which cannot hold its native libraries, and ${found}. ` +
        `Run "npm install gpu-tracer@${VERSION}" in ${place} or a folder above it.`,
      { cause },
    );
  const load = createRequire(join(place, 'bundle.js'));
  let path: string;
  try {
    path = load.resolve('gpu-tracer/package.json');
  } catch (cause) {
    throw failure('the package is not installed near it', cause);
  }
  const installed = (load(path) as { version: string }).version;
  if (installed !== VERSION) throw failure(`the package installed near it is ${installed}`);
  return dirname(path);
}

let folder: string | undefined;

export function packageFolder(): string {
  folder ??= existsSync(join(__dirname, 'package-folder.js'))
    ? join(__dirname, '../..')
    : findFromBundle(__dirname);
  return folder;
}
