// The DevTools protocol, as far as the rest of this folder needs to know it.

import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping';

export type Commands = ProtocolMapping.Commands;
export type Events = ProtocolMapping.Events;
export type Attachment = Protocol.Target.AttachedToTargetEvent;

/** A line to one target: the browser, a page, a frame in a process of its own, or a Worker. */
export interface Session {
  /** Commands are carried out in the order in which they are sent. It rejects if the target refuses, or is gone. */
  send<Name extends keyof Commands>(
    name: Name,
    ...parameters: Commands[Name]['paramsType']
  ): Promise<Commands[Name]['returnType']>;
  on<Name extends keyof Events>(name: Name, listener: (...event: Events[Name]) => void): void;
  /** Calls `listener` for each target below this one, now and later. A new one waits for Runtime.runIfWaitingForDebugger. */
  attachChildren(listener: (child: Session, attachment: Attachment) => void): Promise<unknown>;
  /** Resolves when the target is gone. */
  readonly closed: Promise<void>;
}

/** For a command whose target may be gone at any moment. */
export const ignore = (): undefined => undefined;

/** Resolves to undefined if `promise` rejects, or takes longer than this. A busy page answers nothing. */
export async function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((done) => (timer = setTimeout(() => done(undefined), ms)));
  return Promise.race([promise.catch(ignore), late]).finally(() => clearTimeout(timer));
}
