// Carries the sessions of all a browser's targets over one pipe or socket.
//
//   const connection = new Connection((text) => socket.send(text));
//   socket.on('message', (text) => connection.receive(text)).on('close', () => connection.close());
//   await connection.browser.send('Browser.getVersion');

import { EventEmitter } from 'node:events';
import type { Attachment, Commands, Events, Session } from './session';

/** A page decides how long some events are, such as those of its console. Longer messages are not read. */
export const MAX_MESSAGE_BYTES = 128 * 2 ** 20;

interface Received {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

/** One session. `write` takes each of its commands. */
export class TargetSession implements Session {
  readonly closed: Promise<void>;
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #answers = new Map<number, (answer: Received) => void>();
  #lastId = 0;
  #isClosed = false;

  constructor(
    private readonly write: (command: object) => void,
    private readonly childOf: (sessionId: string) => Session,
  ) {
    this.closed = new Promise((done) => this.#events.once('closed', done));
  }

  send<Name extends keyof Commands>(
    method: Name,
    ...[params]: Commands[Name]['paramsType']
  ): Promise<Commands[Name]['returnType']> {
    return new Promise((done, fail) => {
      if (this.#isClosed) return fail(new Error('it has closed'));
      const id = ++this.#lastId;
      this.#answers.set(id, ({ result, error }) =>
        error ? fail(new Error(error.message)) : done(result as Commands[Name]['returnType']),
      );
      this.write({ id, method, params });
    });
  }

  on<Name extends keyof Events>(name: Name, listener: (...event: Events[Name]) => void): void {
    this.#events.on(name, listener as (event: unknown) => void);
  }

  attachChildren(listener: (child: Session, attachment: Attachment) => void): Promise<unknown> {
    this.on('Target.attachedToTarget', (attachment) =>
      listener(this.childOf(attachment.sessionId), attachment),
    );
    return this.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
    });
  }

  receive(message: Received): void {
    if (message.id === undefined) return void this.#events.emit(message.method!, message.params);
    this.#answers.get(message.id)?.(message);
    this.#answers.delete(message.id);
  }

  close(): void {
    this.#isClosed = true;
    for (const id of this.#answers.keys()) this.receive({ id, error: { message: 'it has closed' } });
    this.#events.emit('closed');
  }
}

export class Connection {
  readonly #sessions = new Map<string | undefined, TargetSession>();
  readonly browser: Session = this.#sessionOf(undefined);

  constructor(private readonly write: (text: string) => void) {}

  async attachTo(targetId: string): Promise<Session> {
    const { sessionId } = await this.browser.send('Target.attachToTarget', { targetId, flatten: true });
    return this.#sessionOf(sessionId);
  }

  /** `parent` is the session that attached it, with which it ends. */
  #sessionOf(sessionId: string | undefined, parent?: Session): Session {
    const known = this.#sessions.get(sessionId);
    if (known) return known;
    const session: TargetSession = new TargetSession(
      (command) => this.write(JSON.stringify({ ...command, sessionId })),
      (childId) => this.#sessionOf(childId, session),
    );
    this.#sessions.set(sessionId, session);
    session.on('Target.detachedFromTarget', (child) => this.#sessions.get(child.sessionId)?.close());
    void session.closed.then(() => this.#sessions.delete(sessionId));
    void parent?.closed.then(() => session.close());
    return session;
  }

  receive(text: string): void {
    const message = JSON.parse(text) as Received;
    this.#sessions.get(message.sessionId)?.receive(message);
  }

  close(): void {
    for (const session of this.#sessions.values()) session.close();
  }
}

/** A browser that is ready for commands. */
export interface Browser {
  readonly connection: Connection;
  /** Resolves, once the connection has closed, to whether that was a crash. */
  readonly hasCrashed: Promise<boolean>;
  /** Ends a browser that was started for the run, and only lets go of any other. */
  close(): Promise<void>;
}
