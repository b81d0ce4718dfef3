// What goes wrong in a run's pages. The texts are the page's own, so they are shown to the user and never put in a trace.

import type { Protocol } from 'devtools-protocol';
import { nowNs } from '../sources/v8/clock';
import { printable } from '../util/text';
import { ignore } from './session';
import type { Target } from './target';
import { withoutSecrets } from './urls';

const MAX_TEXT_LENGTH = 200;
const MAX_KEPT = 100;

/** One line of a page's text, as it may be shown. */
export const shownText = (text: string): string =>
  printable(withoutSecrets(text.slice(0, 4096).split('\n')[0]), MAX_TEXT_LENGTH).replace(/\.$/, '');

export function describeException({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return shownText(exception?.description ?? String(exception?.value ?? text));
}

export interface Thrown {
  readonly target: Target;
  readonly details: Protocol.Runtime.ExceptionDetails;
}

export class Incidents {
  /** The errors that nothing caught, oldest first. */
  thrown: Thrown[] = [];
  /** The first script that could not be loaded or run, with the reason. */
  failedScript: string | undefined;
  /** The first of WebGPU's errors that nothing caught. */
  gpuError: string | undefined;
  hasCrashed = false;
  /** The latest top document has no WebGPU for this reason. */
  isInsecure = false;
  /** When a page last sent or received anything. */
  lastNetworkNs = 0;

  /** A browser that was running also tells of errors from before `startMs`, on its wall clock. */
  constructor(private readonly startMs: number) {}

  /** Call it before the target runs. */
  watch(target: Target): void {
    const { session } = target;
    session.on('Runtime.exceptionThrown', ({ exceptionDetails: details, timestamp }) => {
      if (timestamp >= this.startMs && this.thrown.length < MAX_KEPT) this.thrown.push({ target, details });
    });
    session.on('Runtime.exceptionRevoked', ({ exceptionId }) => {
      this.thrown = this.thrown.filter(
        (each) => each.target !== target || each.details.exceptionId !== exceptionId,
      );
    });
    session.on('Inspector.targetCrashed', () => (this.hasCrashed ||= target.type === 'page'));
    session.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) this.isInsecure = frame.secureContextType.startsWith('Insecure');
    });
    session.on('Log.entryAdded', ({ entry }) => entry.timestamp >= this.startMs && this.#readLog(entry));
    for (const event of ['requestWillBeSent', 'dataReceived', 'loadingFinished'] as const)
      session.on(`Network.${event}`, () => (this.lastNetworkNs = nowNs()));
    session.send('Log.enable').catch(ignore);
    session.send('Network.enable', { maxTotalBufferSize: 0, maxPostDataSize: 1 }).catch(ignore);
  }

  #readLog({ source, level, text, url = '' }: Protocol.Log.LogEntry): void {
    if (source === 'rendering' && /^ - While /m.test(text)) this.gpuError ??= shownText(text);
    if (level !== 'error') return;
    if (source === 'javascript' || source === 'security') this.failedScript ??= shownText(text);
    else if (source === 'network' && /\.([cm]?[jt]sx?|wasm)$/.test(withoutSecrets(url)))
      this.failedScript ??= `${shownText(url)}: ${shownText(text)}`;
  }
}
