import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type RecorderSettings, RUN_KEY } from '../page/messages';

/** Readers know the tracer's own frames by this folder. */
export const RECORDER_URL = 'node_modules/gpu-tracer/dist/recorder.js';

/** The script that starts the recorder in a document or a Worker. */
export function recorderScript(settings: RecorderSettings): string {
  const bundle = readFileSync(join(__dirname, '../recorder.js'), 'utf8');
  return `((RECORDER_SETTINGS)=>{${bundle}})(${JSON.stringify(settings)})\n//# sourceURL=${RECORDER_URL}`;
}

/** The expression that stops it. Its promise resolves once the last records have been sent. */
export function finishingScript(waitMs: number): string {
  return `(async (run) => {
    const finishes = run?.current?.finishes ?? [];
    delete run?.current;
    for (const finished of finishes.map((finish) => finish(${waitMs}))) await finished;
  })(globalThis[Symbol.for('gpu-tracer.${RUN_KEY}')])\n//# sourceURL=${RECORDER_URL}`;
}
