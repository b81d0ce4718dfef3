// llama.cpp labels its own work, if a variable asks it to: each node of its graph, and inside that each dispatch.

import type { ReadingRules } from './reading-rules';

const GRAPH_LABEL = 'ggml_backend_vk_graph_compute';
const KERNEL_LABEL = /^\S+ \(\d+,\d+,\d+\)$/;

/** The variables that turn its labels on, unless the user has set them. */
export function llamaVariables({ GGML_VK_DEBUG_MARKERS = '1' }: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { GGML_VK_DEBUG_MARKERS };
}

/**
 * Those for a tracer, of which the second tells the layer that the labels are for the tracer alone. `read` reads the
 * process's real environment, of which process.env may be a copy, and gives an empty string for what is unset.
 */
export function llamaVariablesForTracer(read: (name: string) => string): Record<string, string> {
  if (process.env.GGML_VK_DEBUG_MARKERS !== undefined || read('GGML_VK_DEBUG_MARKERS')) return {};
  return { GGML_VK_DEBUG_MARKERS: '1', GPU_TRACER_RUN_LLAMA_LABELS: '1' };
}

/** If not, the labels are for the tracer alone. The variable may also come from an enclosing `gpu-tracer run`. */
export function userWantsLlamaLabels(env: NodeJS.ProcessEnv): boolean {
  return env.GGML_VK_DEBUG_MARKERS !== undefined && env.GPU_TRACER_RUN_LLAMA_LABELS !== '1';
}

export const LLAMA_RULES: ReadingRules = {
  // The inner label has only the kernel's name and group counts, so the work is said to lie in the node.
  repeatsKernel: (label, queueLabel) => queueLabel === GRAPH_LABEL && KERNEL_LABEL.test(label),
};
