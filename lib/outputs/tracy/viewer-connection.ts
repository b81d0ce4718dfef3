import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import type { Batch } from '../../query/batch';
import { Capture } from './capture';
import { EventWriter } from './events';
import { type Program, type Protocol, Query, QUERY_BYTES, welcome } from './protocol';

const KEEP_ALIVE_MS = 500;

/** While more than this is waiting to be sent, no further batch is taken and no further query is read. */
const MAX_UNSENT_BYTES = 1024 * 1024;

/** Opens a stream of batches for one viewer. The stream ends when the trace does, or when `signal` is aborted. */
export type BatchSource = (signal: AbortSignal) => AsyncIterable<Batch>;

/** How a connection ended: the viewer has read everything, it disconnected early, or it violated the protocol. */
export type Outcome = 'complete' | 'disconnected' | 'protocolError';

/**
 * The connection to one viewer, from the welcome message until it closes. Batches are taken only as fast as the
 * viewer reads.
 */
export class ViewerConnection {
  readonly #out: EventWriter;
  readonly #closed = new AbortController();
  #unread: Buffer = Buffer.alloc(0);
  #sentAll = false;
  #outcome: Outcome = 'disconnected';

  constructor(
    private readonly socket: Socket,
    protocol: Protocol,
  ) {
    this.#out = new EventWriter(protocol, (bytes) => {
      if (socket.writable) socket.write(bytes);
    });
  }

  /** Rejects only if the source fails. */
  async serve(program: Program, source: BatchSource): Promise<Outcome> {
    const { socket } = this;
    const { signal } = this.#closed;
    const closed = once(signal, 'abort');
    socket.on('close', () => this.#closed.abort());
    socket.on('data', (bytes) => this.#read(bytes));
    socket.on('drain', () => this.#read(Buffer.alloc(0)));
    socket.write(welcome(program));
    socket.resume();
    const keepAlive = setInterval(() => this.#keepAlive(), KEEP_ALIVE_MS);
    try {
      await this.#send(source(signal));
      await closed;
      return this.#outcome;
    } finally {
      clearInterval(keepAlive);
      socket.destroy();
    }
  }

  async #send(batches: AsyncIterable<Batch>): Promise<void> {
    const { signal } = this.#closed;
    const capture = new Capture(this.#out);
    for await (const batch of batches) {
      if (signal.aborted) return;
      capture.add(batch);
      this.#out.flush();
      // Yielding here lets queries be answered between batches, so that names appear while zones are still arriving.
      await setImmediate();
      if (this.#congested) await once(this.socket, 'drain', { signal }).catch(() => {});
    }
    if (signal.aborted) return;
    capture.finish();
    this.#out.flush();
    this.#sentAll = true;
  }

  get #congested(): boolean {
    return this.socket.writableLength > MAX_UNSENT_BYTES;
  }

  #keepAlive(): void {
    if (this.#congested) return;
    this.#out.keepAlive();
    this.#out.flush();
  }

  #read(bytes: Buffer): void {
    const unread = Buffer.concat([this.#unread, bytes]);
    let at = 0;
    for (; at + QUERY_BYTES <= unread.length && !this.#congested; at += QUERY_BYTES) {
      const query: Query = unread[at];
      if (query === Query.Terminate) return this.#disconnect(this.#sentAll ? 'complete' : 'disconnected');
      if (query === Query.Disconnect) return this.#disconnect('disconnected');
      if (!this.#out.answer(query, Number(unread.readBigUInt64LE(at + 1))))
        return this.#disconnect('protocolError');
    }
    this.#unread = unread.subarray(at);
    this.#out.flush();
    if (this.#congested) this.socket.pause();
    else this.socket.resume();
  }

  #disconnect(outcome: Outcome): void {
    if (!this.socket.destroyed) this.#outcome = outcome;
    this.socket.destroy();
  }
}
