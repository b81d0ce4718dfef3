// How the frames of this process's own profiles are read.

import type { Runtime } from 'node:inspector';
import { dirname } from 'node:path';
import { isOwnScript, toPath } from '../../util/source-maps/files';
import { findScript } from '../../util/source-maps/find-script';
import { isAtomicsWait } from './atomics-wait';
import type { ProfiledRuntime } from './profiled-runtime';

const SOURCE_MAPS_FOLDER = dirname(require.resolve('../../util/source-maps/places'));

/** The tracer's functions through which it makes calls of its own. */
const OWN_CALLERS = new Set(['asTracer', '#write', '#add', 'captureStack']);

const isTracers = ({ url }: Runtime.CallFrame): boolean => url !== '' && isOwnScript(toPath(url));

export const NODE_RUNTIME: ProfiledRuntime = {
  scriptOf: ({ url, lineNumber }, fits) => findScript(url, lineNumber + 1, fits),
  isTracers,
  isOwnCall: (frame) => OWN_CALLERS.has(frame.functionName) && isTracers(frame),
  isReadingMaps: ({ url }) => url.includes('source-maps') && dirname(toPath(url)) === SOURCE_MAPS_FOLDER,
  isAsleep: isAtomicsWait,
};
