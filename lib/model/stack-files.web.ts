export const toPath = (file: string): string => file;

/** Under `gpu-tracer run`, the recorder calls the page's animation frames. Its other frames are never in a stack. */
export const isInPackage = (file: string): boolean => file.startsWith('node_modules/gpu-tracer/');
