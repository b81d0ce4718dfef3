// The text of scripts that exist only in memory, which only V8's debugger gives out. It is the last resort: turning the
// debugger on and off takes tens of milliseconds, and makes V8 compile WebAssembly again.

import { IN_A_PACKAGE, toPath } from './files';

/** Turning it off also drops V8's counts of block coverage, which Node or a test runner may be collecting. */
const mayCollectCoverage = (): boolean =>
  Boolean(process.env.NODE_V8_COVERAGE) ||
  /[\\/]node_modules[\\/](\.bin[\\/])?(jest|vitest|tinypool)/.test(process.argv[1] ?? '');

/** Bounds the cost for a program that never stops making scripts. */
const MAX_LISTINGS = 32;

const texts = new Map<string, string>();
let listings = 0;

function listScripts(): void {
  const { Session } = require('node:inspector') as typeof import('node:inspector');
  // A session on the thread's own inspector answers each request before post() returns.
  const session = new Session();
  const ids = new Map<string, string>();
  session.connect();
  try {
    session.on('Debugger.scriptParsed', ({ params: { url, scriptId } }) => ids.set(toPath(url), scriptId));
    session.post('Debugger.enable');
    for (const [file, scriptId] of ids) {
      if (!file || file.startsWith('node:') || IN_A_PACKAGE.test(file) || texts.has(file)) continue;
      session.post('Debugger.getScriptSource', { scriptId }, (error, result) => {
        if (!error) texts.set(file, result.scriptSource);
      });
    }
  } finally {
    session.disconnect();
  }
}

/** Undefined if the debugger cannot be asked. */
export function textOfLoadedScript(file: string): string | undefined {
  if (!texts.has(file) && listings < MAX_LISTINGS && !mayCollectCoverage()) {
    listings++;
    try {
      listScripts();
    } catch {
      // This build of Node has no inspector, or its permission model forbids it.
    }
  }
  return texts.get(file);
}
