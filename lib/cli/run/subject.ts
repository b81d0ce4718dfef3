/** An exit status, or the signal that ended the subject. */
export type ExitResult = number | NodeJS.Signals;

/** What `run` must know of a subject that has ended. */
export interface Outcome {
  readonly exit: ExitResult;
  /** Warnings that the trace does not hold. `ifEmpty` count only if it has no zones. */
  readonly warnings: readonly string[];
  readonly ifEmpty?: readonly string[];
  /** What the screen opens with. `software` is the name of a software driver that ran some of the work. */
  lead(software: string | undefined): string[];
  /** The processes of its trace are documents and Workers, which have ended with it. */
  readonly isPage: boolean;
  /** What follows a kernel's name in `gpu-tracer explain`, without secrets. It is missing where that cannot run it. */
  readonly forExplain: string | undefined;
  whyNothingWritten(): string;
}

/** What `run` traces: a command, or a page. */
export interface Subject {
  /** For a Tracy viewer. */
  readonly name: string;
  /** Runs it, and appends to the empty trace at `path`. Await `onEnd` before changing that file. */
  trace(path: string, onEnd: () => Promise<void>): Promise<Outcome>;
  /** For when there is nowhere to write. */
  runUntraced(): Promise<ExitResult>;
}
