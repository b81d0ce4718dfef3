/** The version of this copy of the package. */
export const VERSION = (require('../../package.json') as { version: string }).version;
