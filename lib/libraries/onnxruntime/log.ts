// What a process leaves for `gpu-tracer run` about each session of onnxruntime: a log of its runs, and a profile whose
// name starts like the log's.

/** Names the temporary folder for these files. It is empty if `run` wants none. */
export const OPERATORS_VARIABLE = 'GPU_TRACER_RUN_OPERATORS';

export const LOG_SUFFIX = '.runs';

/** One line of a log, as JSON. */
export interface LoggedRun {
  pid: number;
  /** On the clock of `process.hrtime`, in decimal. All the run's work was submitted between the two. */
  startNs: string;
  endNs: string;
  /** Whether the profile holds this run. */
  profiled: boolean;
  /** Whether that profile is one that only the tracer wanted. */
  slowed?: boolean;
  /** Runs whose inputs have the same shapes have the same number. It is missing if no profiled run had these shapes. */
  shapes?: number;
}
