import type { Runtime } from 'node:inspector';
import type { Fits } from '../../util/source-maps/find-script';
import type { Script } from '../../util/source-maps/script';

/** What differs between a profile of Node and one of a page. */
export interface ProfiledRuntime {
  scriptOf(frame: Runtime.CallFrame, fits: Fits): Script;
  isTracers(frame: Runtime.CallFrame): boolean;
  /** Whether the tracer is in this function, or calls it, for its own sake and not to pass on a call of the program. */
  isOwnCall(frame: Runtime.CallFrame): boolean;
  /** Whether this is the tracer's work for a stack, which takes long enough to be mistaken for the program's. */
  isReadingMaps?(frame: Runtime.CallFrame): boolean;
  isAsleep?(frame: Runtime.CallFrame): boolean;
}
