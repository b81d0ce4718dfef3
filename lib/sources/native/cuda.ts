import { basename } from 'node:path';

/** With these, CUDA's driver and NVTX each load a tool's library. Only one tool can have them. */
export const CUDA_VARIABLE = 'CUDA_INJECTION64_PATH';
const NVTX_VARIABLE = 'NVTX_INJECTION64_PATH';

export const canTraceCuda = (): boolean => process.platform === 'linux';

/** The library of another tool that a variable names, if it does. An enclosing trace may have set it to ours. */
function otherTool(variable: string, corePath: string, read: (name: string) => string): string | undefined {
  const library = read(variable);
  return library && basename(library) !== basename(corePath) ? library : undefined;
}

/** The variables that make CUDA load the core library, given a way to read the present ones. */
export function cudaVariables(corePath: string, read: (name: string) => string): Record<string, string> {
  if (!canTraceCuda() || otherTool(CUDA_VARIABLE, corePath, read)) return {};
  return {
    [CUDA_VARIABLE]: corePath,
    ...(!otherTool(NVTX_VARIABLE, corePath, read) && { [NVTX_VARIABLE]: corePath }),
  };
}

/** Says what is not traced because another tool has one of the variables. */
export function cudaWarnings(corePath: string, read: (name: string) => string): string[] {
  const taken = [CUDA_VARIABLE, NVTX_VARIABLE].find((variable) => otherTool(variable, corePath, read));
  if (!canTraceCuda() || !taken) return [];
  return [
    `${taken === CUDA_VARIABLE ? 'CUDA is' : 'NVTX ranges are'} not traced, because ${taken} names another tool's ` +
      `library, ${read(taken)}. Unset it, or run the program without that tool.`,
  ];
}
