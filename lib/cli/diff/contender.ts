import type { DiffInput } from '../../analysis/diff/input';

/** One side of `compare`: a command or a page, which is traced again and again. */
export interface Contender {
  /** What messages and results call it. */
  readonly name: string;
  /**
   * Runs it once, into a new trace at `path`, and gives what `read` makes of that, with what only the run can know. It
   * throws if the run fails, or if nothing was traced. It awaits `onEnd` once the run has ended, before it changes or
   * reads the trace.
   */
  trace(
    path: string,
    fullStart: boolean,
    onEnd: () => Promise<void>,
    read: () => Promise<DiffInput>,
  ): Promise<DiffInput>;
  /** Call it before this process exits because of a signal. */
  kill?(signal: NodeJS.Signals): void;
}
