import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { attempt } from '../util/attempt';

/** The path of the `webgpu` package of the project in the current folder. */
export const findWebGpuPackage = (): string | undefined =>
  attempt(() => createRequire(resolve('package.json')).resolve('webgpu'));
