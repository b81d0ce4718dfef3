import { GpuTracerError } from '../util/errors';

/** A page has no option `triggers`. */
export const TracerTriggers = undefined;

export const fileForm = (): undefined => undefined;

export function writeTrace(): never {
  throw new GpuTracerError('ERR_UNSUPPORTED', 'A page cannot write a file. Leave out the option output.');
}
