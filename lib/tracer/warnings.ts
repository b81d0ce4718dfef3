import { writeStderr } from '../util/write';

/**
 * The warnings that Node has yet to print. It prints on the next tick, which never comes if process.exit() is called
 * first, so an exit listener prints these.
 */
const unprinted: string[] = [];

export function printWarningNow(text: string): void {
  writeStderr(`GpuTracerWarning: ${text}\n`);
}

function printUnprinted(): void {
  unprinted.forEach(printWarningNow);
}

export function emitWarning(text: string): void {
  if (unprinted.push(text) === 1) process.on('exit', printUnprinted);
  process.emitWarning(text, 'GpuTracerWarning');
  process.nextTick(() => {
    unprinted.shift();
    if (unprinted.length === 0) process.off('exit', printUnprinted);
  });
}
