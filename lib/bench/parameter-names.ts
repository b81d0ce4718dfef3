// The name of a measurement from measureAxes() is the benchmark's name, followed by its parameters.

import type { AxisValue, Measurement } from './types';

/** As in " size=256 kernel=tiled". */
export function nameSuffix(parameters: Record<string, AxisValue>): string {
  return Object.entries(parameters)
    .map(([axis, value]) => ` ${axis}=${value}`)
    .join('');
}

export function nameWithoutParameters({ name, parameters = {} }: Measurement): string {
  const suffix = nameSuffix(parameters);
  return name.endsWith(suffix) ? name.slice(0, name.length - suffix.length) : name;
}
