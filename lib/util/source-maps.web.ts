// A page cannot read source maps without fetching them, so its places are those of the scripts that it loaded.

export const toPath = (file: string): string => file;

export const originalLocation = (): undefined => undefined;
