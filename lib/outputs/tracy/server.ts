// The TCP server for Tracy viewers. In Tracy, the traced program listens and the viewer connects. Unlike Tracy's own
// client, this one does not announce itself by broadcast.

import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { GpuTracerError, messageOf } from '../../util/errors';
import {
  HANDSHAKE_BYTES,
  HANDSHAKE_MAGIC,
  HandshakeStatus,
  OLDER_RELEASES,
  type Program,
  type Protocol,
  PROTOCOLS,
} from './protocol';
import { type BatchSource, ViewerConnection } from './viewer-connection';
import type { TracySettings } from './settings';

const HANDSHAKE_TIMEOUT_MS = 5000;

/** When this many connections have not completed the handshake, the oldest is closed to make room for a new one. */
const MAX_AWAITING_HANDSHAKE = 16;

/** How long a connected viewer has to read the rest once the trace has ended, unless the option `wait` is set. */
const GRACE_MS = 2000;

export interface ServerOptions extends TracySettings {
  readonly program: Program;
  readonly source: BatchSource;
  /** Shows one line of text to the user. */
  readonly log: (line: string) => void;
}

/** Serves one viewer at a time. Each viewer gets the batches from the start of the source. */
export class TracyServer {
  readonly #server = createServer({ noDelay: true }, (socket) => this.#readHandshake(socket));
  readonly #awaitingHandshake = new Set<Socket>();
  readonly #logged = new Set<string>();
  #viewer: { socket: Socket; gone: Promise<void> } | undefined;
  #completed = false;
  #failure: { error: unknown } | undefined;
  /** Resolves the promise that finish() is waiting on. */
  #onViewerGone = (): void => {};

  private constructor(private readonly options: ServerOptions) {}

  static async listen(options: ServerOptions): Promise<TracyServer> {
    const { host, port } = options;
    const self = new TracyServer(options);
    try {
      // In a cluster worker, a port that is not exclusive would be shared with the other workers.
      await once(self.#server.listen({ host, port, exclusive: true }), 'listening');
    } catch (cause) {
      const inUse = (cause as NodeJS.ErrnoException).code === 'EADDRINUSE';
      throw new GpuTracerError(
        'ERR_TRACY_LISTEN',
        inUse
          ? `Cannot listen for Tracy on ${host}:${port}: the port is in use. Stop the program that uses it, ` +
              'or choose another port with TRACY_PORT and connect the viewer to that.'
          : `Cannot listen for Tracy on ${host}:${port}: ${messageOf(cause)}. Choose another host or port.`,
        { cause },
      );
    }
    self.#server.on('error', (error) => self.#logOnce(`Cannot accept a Tracy viewer: ${error.message}.`));
    options.log(`Listening for a Tracy viewer on ${self.#address}.`);
    return self;
  }

  /** Call once the source has ended. Lets the viewer read the rest, then stops. Rejects if the source failed. */
  async finish(): Promise<void> {
    const { wait, log } = this.options;
    if (wait) {
      if (!this.#viewer && !this.#completed)
        log(`Waiting until a Tracy viewer has read everything from ${this.#address}.`);
      while (!this.#completed && !this.#failure)
        await new Promise<void>((wake) => (this.#onViewerGone = wake));
    } else if (this.#viewer) {
      const { socket, gone } = this.#viewer;
      const timer = setTimeout(() => {
        log('The Tracy viewer has not read everything. To wait for it, set TRACY_NO_EXIT=1.');
        socket.destroy();
      }, GRACE_MS);
      await gone;
      clearTimeout(timer);
    }
    this.stop();
    if (this.#failure) throw this.#failure.error;
  }

  /** Closes every connection and the port at once. */
  stop(): void {
    for (const socket of this.#awaitingHandshake) socket.destroy();
    this.#viewer?.socket.destroy();
    this.#server.close();
  }

  get #address(): string {
    const { address, family, port } = this.#server.address() as AddressInfo;
    return family === 'IPv6' ? `[${address}]:${port}` : `${address}:${port}`;
  }

  #readHandshake(socket: Socket): void {
    if (this.#awaitingHandshake.size === MAX_AWAITING_HANDSHAKE) {
      const [oldest] = this.#awaitingHandshake;
      this.#awaitingHandshake.delete(oldest);
      oldest.destroy();
    }
    this.#awaitingHandshake.add(socket);
    // Errors need no handling, because a connection that fails also emits 'close'.
    socket.on('error', () => {});
    socket.on('close', () => this.#awaitingHandshake.delete(socket));
    socket.setTimeout(HANDSHAKE_TIMEOUT_MS, () => socket.destroy());

    let received = Buffer.alloc(0);
    const onData = (bytes: Buffer): void => {
      received = Buffer.concat([received, bytes]);
      if (received.length < HANDSHAKE_BYTES) return;
      socket.off('data', onData).pause();
      socket.unshift(received.subarray(HANDSHAKE_BYTES));
      this.#answerHandshake(socket, received);
    };
    socket.on('data', onData);
  }

  #answerHandshake(socket: Socket, hello: Buffer): void {
    const refuse = (status: HandshakeStatus): void => void socket.end(Buffer.of(status)).resume();
    if (hello.toString('latin1', 0, HANDSHAKE_MAGIC.length) !== HANDSHAKE_MAGIC) {
      socket.destroy();
      return;
    }
    const version = hello.readUInt32LE(HANDSHAKE_MAGIC.length);
    const protocol = PROTOCOLS.find((known) => known.version === version);
    if (!protocol) {
      const releases = PROTOCOLS.map(({ release, version }) => `${release} (protocol ${version})`).join(
        ' or ',
      );
      const known = OLDER_RELEASES[version]
        ? ` That is Tracy ${OLDER_RELEASES[version]}, which is not served.`
        : '';
      this.#logOnce(
        `A Tracy viewer with protocol ${version} tried to connect.${known} Use Tracy ${releases}.`,
      );
      refuse(HandshakeStatus.ProtocolMismatch);
    } else if (this.#viewer && !this.#viewer.socket.destroyed) {
      refuse(HandshakeStatus.NotAvailable);
    } else {
      this.#awaitingHandshake.delete(socket);
      socket.setTimeout(0);
      this.#viewer = { socket, gone: this.#serve(socket, protocol) };
    }
  }

  async #serve(socket: Socket, protocol: Protocol): Promise<void> {
    try {
      const outcome = await new ViewerConnection(socket, protocol).serve(
        this.options.program,
        this.options.source,
      );
      if (outcome === 'complete') this.#completed = true;
      if (outcome === 'protocolError')
        this.#logOnce("A viewer broke Tracy's protocol, and was disconnected.");
    } catch (error) {
      this.#failure = { error };
    }
    // Another viewer may have connected while the source was closing.
    if (this.#viewer?.socket === socket) this.#viewer = undefined;
    this.#onViewerGone();
  }

  /** Logs a line that a peer caused. Each is logged once, and only eight in all, so that a peer cannot flood stderr. */
  #logOnce(line: string): void {
    if (this.#logged.has(line) || this.#logged.size === 8) return;
    this.#logged.add(line);
    this.options.log(line);
  }
}
