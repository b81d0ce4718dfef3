// Puts the recorder into a target and into all that it starts, before their first scripts.

import { type Attachment, ignore, type Session } from './session';

/** A page, a frame in a process of its own, or a Worker. */
export interface Target {
  readonly session: Session;
  readonly id: string;
  readonly type: 'page' | 'iframe' | 'worker';
  readonly parent: Target | undefined;
}

const TYPES: Partial<Record<string, Target['type']>> = {
  page: 'page',
  webview: 'page',
  app: 'page',
  iframe: 'iframe',
  worker: 'worker',
  shared_worker: 'worker',
  service_worker: 'worker',
};

/** The browser's own pages, and those of its extensions. */
const OF_THE_BROWSER = /^(chrome(-extension|-untrusted)?|devtools|edge):/;

export class Injector {
  readonly #targetIds = new Set<string>();

  /** `onTarget` is called before a new target runs. What it sends is carried out before that too. */
  constructor(
    private readonly script: string,
    private readonly binding: string,
    private readonly onTarget: (target: Target) => void,
  ) {}

  /** Resolves once the target's next document is sure to get the recorder. It never rejects. */
  async add(session: Session, attachment: Omit<Attachment, 'sessionId'>, parent?: Target): Promise<void> {
    const { targetInfo, waitingForDebugger } = attachment;
    const [id, type] = [targetInfo.targetId, TYPES[targetInfo.type]];
    const sent: Promise<unknown>[] = [];
    // A service worker is a child of the browser and of each of its pages. A new tab may go on to any URL.
    const isWanted =
      type && !this.#targetIds.has(id) && (type === 'page' || !OF_THE_BROWSER.test(targetInfo.url));
    if (isWanted) {
      const target = { session, id, type, parent };
      this.#targetIds.add(id);
      void session.closed.then(() => this.#targetIds.delete(id));
      this.onTarget(target);
      // A target that waits answers some commands only once it runs, so none is awaited before the last is sent.
      sent.push(
        session.attachChildren((child, each) => void this.add(child, each, target)),
        session.send('Runtime.enable'),
        session.send('Runtime.addBinding', { name: this.binding }),
        ...(type === 'worker'
          ? this.#injectIntoWorker(session, waitingForDebugger)
          : this.#injectIntoDocuments(session)),
      );
    }
    await Promise.allSettled([...sent, session.send('Runtime.runIfWaitingForDebugger')]);
  }

  #injectIntoDocuments(session: Session): Promise<unknown>[] {
    return [
      session.send('Page.enable'),
      session.send('Page.addScriptToEvaluateOnNewDocument', { source: this.script, runImmediately: true }),
    ];
  }

  /** A Worker that waits has no WebGPU yet. So it is stopped once more, at its first script. */
  #injectIntoWorker(session: Session, isWaiting: boolean): Promise<unknown>[] {
    const inject = () => session.send('Runtime.evaluate', { expression: this.script, silent: true });
    if (!isWaiting) return [inject()];
    session.on('Debugger.paused', () => {
      inject().catch(ignore);
      // This resumes it too. With the debugger on, its WebAssembly would be slower.
      session.send('Debugger.disable').catch(ignore);
    });
    return [
      session.send('Debugger.enable'),
      session.send('Debugger.setInstrumentationBreakpoint', { instrumentation: 'beforeScriptExecution' }),
    ];
  }
}
