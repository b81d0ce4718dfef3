// A global command and the project's own copy of the package work together only if they have the same version.

import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { GpuTracerError } from '../../util/errors';
import { VERSION } from '../../util/version';

const MANIFEST = 'gpu-tracer/package.json';

function versionInProject(): string | undefined {
  try {
    return (createRequire(resolve('package.json'))(MANIFEST) as { version: string }).version;
  } catch {
    return undefined;
  }
}

/**
 * Returns a warning if the versions differ. With `usesQueries` it throws instead, because each copy would take the
 * other's passes for the program's.
 */
export function checkProjectCopy(usesQueries: boolean): string[] {
  const other = versionInProject();
  if (other === undefined || other === VERSION) return [];
  const message =
    `This is gpu-tracer ${VERSION}, but the project has ${other}, and the two cannot trace one program together. ` +
    'Install the same version in the project, or use its own with "npx gpu-tracer".';
  if (usesQueries) throw new GpuTracerError('ERR_USAGE', message);
  return [message];
}
