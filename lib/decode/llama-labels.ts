// llama.cpp labels each node of its graph, and inside that each dispatch. The inner label only repeats the kernel's name
// and group counts, so the work is said to lie in the node.

import type { NameInfo } from '../model/catalog';

const GRAPH_LABEL = 'ggml_backend_vk_graph_compute';
const KERNEL_LABEL = /^\S+ \(\d+,\d+,\d+\)$/;

/** Whether `label` is one of those inner labels. `outermost` is the outermost label that is open on its queue. */
export function isLlamaKernelLabel(label: NameInfo, outermost: NameInfo): boolean {
  return outermost.text === GRAPH_LABEL && KERNEL_LABEL.test(label.text);
}
