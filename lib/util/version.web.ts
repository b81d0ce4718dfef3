/** scripts/bundle.js puts the value in, so that a page need not load package.json. */
declare const PACKAGE_VERSION: string;

export const VERSION = PACKAGE_VERSION;
