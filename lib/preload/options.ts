// The options with which each runtime loads preload.ts.

import { join } from 'node:path';

const PRELOAD = join(__dirname, 'preload.js');
const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;

export const PRELOAD_OPTION = `--require ${quote(PRELOAD)}`;
/** Bun ignores NODE_OPTIONS, and heeds quotes only around a whole option. */
export const BUN_PRELOAD_OPTION = quote(`--preload=${PRELOAD}`);
