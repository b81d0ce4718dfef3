// What `gpu-tracer explain NAME URL` runs in each document and Worker before its first script. scripts/bundle.js makes
// dist/capturer.js of it.

import { toBase64 } from '../../util/base64';
import type { CaptureRequest, CaptureSink, PageMessage } from '../messages';
import { Capturer } from './capturer';
import { watchCanvases } from './objects';

/** lib/browser/capture-page.ts gives it. `binding` is the global function that takes each PageMessage, as JSON. */
declare const CAPTURE_REQUEST: CaptureRequest & { binding: string };

const PIECE_BYTES = 3 * 2 ** 18;

const scope = globalThis as { navigator?: { gpu?: object }; GPUCanvasContext?: { prototype: object } };
const send = Reflect.get(scope, CAPTURE_REQUEST.binding) as ((message: string) => void) | undefined;
Reflect.deleteProperty(scope, CAPTURE_REQUEST.binding);

if (send && scope.navigator?.gpu) {
  const [sender] = crypto.getRandomValues(new Uint32Array(1));
  const { stringify } = JSON;
  const call = (method: keyof CaptureSink, ...args: unknown[]): void =>
    send(stringify({ sender, method, args } satisfies PageMessage));
  watchCanvases(scope.GPUCanvasContext);
  new Capturer(CAPTURE_REQUEST, {
    appendFile(name, bytes) {
      for (let at = 0; at < bytes.length; at += PIECE_BYTES)
        call('appendFile', name, toBase64(bytes.subarray(at, at + PIECE_BYTES)));
    },
    addCapture: (shape, capture) => call('addCapture', shape, capture),
    setSurvey: (survey) => call('setSurvey', survey),
  }).watch(scope.navigator.gpu);
}
