// Connects to a browser that was started with --remote-debugging-port.

import { once } from 'node:events';
import { WebSocket } from '../util/bundled/ws';
import { GpuTracerError, messageOf } from '../util/errors';
import { type Browser, Connection, MAX_MESSAGE_BYTES } from './connection';
import { withoutSecrets } from './urls';

const TIMEOUT_MS = 10_000;

/** `endpoint` is a port, a host and a port, or the URL of the browser's HTTP server or of its WebSocket. */
async function socketUrlOf(endpoint: string): Promise<string> {
  if (/^wss?:\/\//.test(endpoint)) return endpoint;
  const address = /^\d+$/.test(endpoint) ? `127.0.0.1:${endpoint}` : endpoint;
  const url = new URL('/json/version', /^https?:\/\//.test(address) ? address : `http://${address}`);
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS), redirect: 'error' });
  const answer = (await response.json().catch(() => null)) as { webSocketDebuggerUrl?: string } | null;
  if (!answer?.webSocketDebuggerUrl) throw new Error('what answers there is not a browser');
  // A forwarded port has another address here than the browser knows.
  return `${url.origin.replace('http', 'ws')}${new URL(answer.webSocketDebuggerUrl).pathname}`;
}

export async function attachToBrowser(endpoint: string): Promise<Browser> {
  let socket: WebSocket;
  try {
    const options = { maxPayload: MAX_MESSAGE_BYTES, handshakeTimeout: TIMEOUT_MS, perMessageDeflate: false };
    socket = new WebSocket(await socketUrlOf(endpoint), options);
    await once(socket, 'open');
  } catch (cause) {
    throw new GpuTracerError(
      'ERR_USAGE',
      `Cannot attach to ${withoutSecrets(endpoint)}: ${messageOf((cause as Error).cause ?? cause)}. Start the browser ` +
        'or Electron with --remote-debugging-port=9222, and use --attach 9222. Chrome also needs a --user-data-dir.',
      { cause },
    );
  }
  const connection = new Connection((text) => socket.send(text));
  socket.on('message', (data: Buffer) => connection.receive(data.toString()));
  for (const event of ['close', 'error']) socket.on(event, () => connection.close());
  return {
    connection,
    hasCrashed: connection.browser.closed.then(() => false),
    close: () => Promise.resolve(socket.terminate()),
  };
}
