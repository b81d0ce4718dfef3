// The script that replays a capture in a browser. scripts/bundle.js makes dist/replayer.js of it. Calls and their results
// are JSON, in which bytes are `{ base64 }`.

import { toBase64 } from '../../util/base64';
import { createGpuTracer } from '../../web';
import { callMethod, type Method, Replayer } from '../gpu/replayer';

function fromBase64(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const { gpu } = (globalThis as unknown as { navigator: { gpu: GPU } }).navigator;
const tracer = createGpuTracer({ detail: 'submit', maxRetainedZones: 0, maxSavedBytes: 64e3 });
const replayer = new Replayer(gpu, tracer);

Object.assign(globalThis, {
  async callReplayer(method: Method, args: ({ base64?: string } | null)[]): Promise<string> {
    const given = args.map((each) => (each?.base64 === undefined ? each : fromBase64(each.base64)));
    const result = await callMethod(replayer, method, given);
    return JSON.stringify(result ?? null, (_, value: unknown) =>
      value instanceof Uint8Array ? { base64: toBase64(value) } : value,
    );
  },
});
