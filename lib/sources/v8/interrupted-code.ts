// Tells a timer's callback what it has interrupted.

import { runInNewContext } from 'node:vm';

/**
 * It has an Error of its own. The program's cannot be borrowed here, because a termination that was meant for the
 * interrupted code, such as that of vm's timeout, would skip the step that gives it back.
 */
const captureFiles = runInNewContext(`
  Error.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName() ?? '');
  Error.stackTraceLimit = 8;
  (callee) => {
    const holder = {};
    Error.captureStackTrace(holder, callee);
    return holder.stack;
  }`) as (callee: unknown) => string[] | string;

/**
 * The file of the innermost frame below `callback` that is not Node's; empty if there is none. Undefined while V8 is
 * formatting a stack, when it gives no frames.
 */
export function interruptedFile(callback: unknown): string | undefined {
  const files = captureFiles(callback);
  if (typeof files === 'string') return undefined;
  return files.find((file) => file !== '' && !file.startsWith('node:')) ?? '';
}
