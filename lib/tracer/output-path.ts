// Chooses the file of the option `output`, whichever source writes it.

import { numbered, removeOlderHalf } from '../format/file-names';
import { GpuTracerError } from '../util/errors';
import { claimPath, type Writer } from '../util/path-claims';

export interface OutputPath {
  readonly path: string;
  readonly warning: string | undefined;
  readonly release: () => void;
}

export function outputError(output: string, cause: string): GpuTracerError {
  return new GpuTracerError(
    'ERR_OUTPUT',
    `Cannot write the trace ${output}: ${cause}. Give the option output a path in a folder that you can write to.`,
  );
}

/**
 * Opens `wanted`, or else the first numbered variant that this tracer can have. `open` is told whether no other writer has
 * the path, and returns false if the tracer cannot share it.
 */
export function openOutput(
  wanted: string,
  writer: Writer,
  open: (path: string, isFirst: boolean) => boolean,
): OutputPath {
  for (let number = 1; ; number++) {
    const path = numbered(wanted, number);
    const claim = claimPath(path, writer, (isFirst) => open(path, isFirst));
    if (!claim) continue;
    removeOlderHalf(path);
    const warning =
      number > 1 ? `Another tracer or run is writing ${wanted}, so this one writes ${path}.` : undefined;
    return { path, warning, release: claim.release };
  }
}
