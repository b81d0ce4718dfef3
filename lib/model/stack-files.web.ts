export const toPath = (file: string): string => file;

/** A page's stacks begin at the caller of the tracer, so they have none of its frames to leave out. */
export const isInPackage = (): boolean => false;
