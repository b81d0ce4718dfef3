// What a tracer says about the file of its option `output`, whichever source writes it.

import { GpuTracerError } from '../util/errors';

export function outputError(output: string, cause: string): GpuTracerError {
  return new GpuTracerError(
    'ERR_OUTPUT',
    `Cannot write the trace ${output}: ${cause}. Give the option output a path in a folder that you can write to.`,
  );
}

export function sharedPathWarning(wanted: string, output: string): string {
  return `Another tracer in this process is writing ${wanted}, so this one writes ${output}.`;
}
