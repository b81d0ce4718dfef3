// What the decoder must know of the labels that libraries write. It asks this list, and names no library itself.

import { LLAMA_RULES } from './llama-cpp';

export interface ReadingRules {
  /**
   * Whether a label only repeats the kernel inside it, so that it is not shown as what encloses that work. `queueLabel`
   * is the outermost label that is open on the queue itself.
   */
  repeatsKernel(label: string, queueLabel: string): boolean;
}

export const READING_RULES: readonly ReadingRules[] = [LLAMA_RULES];
