// The parts of a kernel's report. The HTML report also uses this file in the browser, so it imports nothing.

/** Every text is ready to be shown. The tables have the largest total first, and may be empty. */
export interface KernelCells {
  name: string;
  /** Pairs of a name and a value. */
  facts: string[][];
  /** What a GPU's counters say of its limit, or nothing. */
  limit: string;
  /** Those of the columns that `shapes` has after its usual ones. */
  metricHeadings: string[];
  shapes: string[][];
  zones: string[][];
  stacks: { cells: string[]; frames: string[] }[];
  /** Each has a description after its name and its value. */
  statistics: string[][];
  code: string[];
  /** That of the code, as in "WGSL". */
  language: string;
  notes: string[];
}

export const KERNEL_HEADINGS = {
  shapes: ['shape', 'count', 'total', 'median', 'p95'],
  zones: ['zone', 'count', 'total'],
  stacks: ['launched from', 'count', 'total'],
  statistics: ["driver's statistic", 'value'],
};
