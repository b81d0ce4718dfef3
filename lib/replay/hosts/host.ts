import type { Method } from '../gpu/replayer';

/** A process or a browser that has a Replayer. */
export interface Host {
  /** It rejects with the method's error, or with HostEnded. */
  call(method: Method, args: unknown[]): Promise<unknown>;
  /** Ends it, whatever its GPU is doing. */
  close(): Promise<void>;
}

/** `toggles` are Dawn's, to be enabled besides those that the program had. */
export type StartHost = (toggles: readonly string[]) => Promise<Host>;

/** Its message is a clause. */
export class HostEnded extends Error {}
