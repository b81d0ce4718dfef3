// One run of a page for `gpu-tracer explain`, from the start of its browser to the captures in an inbox.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Capture } from '../capture/format';
import { MAX_KEPT_BYTES } from '../capture/in-program/chooser';
import { InboxWriter } from '../capture/inbox';
import type { CaptureRequest, PageMessage, Survey } from '../capture/messages';
import { nowNs } from '../sources/v8/clock';
import { attempt } from '../util/attempt';
import { messageOf } from '../util/errors';
import { problemsOf } from './diagnosis';
import {
  checkExpression,
  type EndingOptions,
  type Progress,
  QUIET_NS,
  STUCK_NS,
  waitForEnd,
} from './endings';
import { navigate, traceAllTargets } from './open-page';
import { OpenPages } from './open-pages';
import { RECORDER_URL } from './recorder-script';
import { startBrowser, type StartOptions } from './start';
import { Injector } from './target';

/** A headless page that is busy with other work gets this long to run the kernel. */
const MAX_SEARCH_NS = 60e9;
/** At the end, captures that the GPU is still making get this long. */
const [FINISH_NS, POLL_MS] = [30e9, 150];
/** A page can call the binding too, so what is stored of its messages has a limit. */
const MAX_RECEIVED_BYTES = 8 * MAX_KEPT_BYTES;
const DATA_FILE = /^\d{1,4}\.(before|after)\.bin$/;

export interface CapturePageOptions
  extends StartOptions, Pick<EndingOptions<Progress>, 'until' | 'duration' | 'stop'> {
  readonly url: string;
}

/** Takes the messages of a page's documents and Workers. */
class Receiver implements Progress {
  lastWorkNs = 0;
  failure: string | undefined;
  readonly #surveys = new Map<number, Survey>();
  readonly #shapes = new Set<string>();
  /** When a shape was last captured for the first time. */
  #lastNewsNs = 0;
  #bytes = 0;

  constructor(
    private readonly inbox: string,
    private readonly browser: string,
  ) {}

  get hasHeard(): boolean {
    return this.#surveys.size > 0;
  }

  get isFull(): boolean {
    return this.failure !== undefined || this.#bytes > MAX_RECEIVED_BYTES;
  }

  get hasCapture(): boolean {
    return this.#shapes.size > 0;
  }

  get isWaiting(): boolean {
    return [...this.#surveys.values()].some(({ pending }) => pending > 0);
  }

  /** Whether the kernel has shown all that it is likely to. */
  get hasSettled(): boolean {
    return this.hasCapture && !this.isWaiting && nowNs() > this.#lastNewsNs + QUIET_NS;
  }

  receive(text: string): void {
    const { sender, method, args } = attempt(() => JSON.parse(text) as PageMessage) ?? {};
    if (!Number.isInteger(sender) || !Array.isArray(args) || this.isFull) return;
    this.#bytes += text.length;
    this.lastWorkNs = nowNs();
    try {
      this.#store(sender!, method, args);
    } catch (error) {
      this.failure = `The page's data could not be stored: ${messageOf(error)}.`;
    }
  }

  #store(sender: number, method: PageMessage['method'] | undefined, [first, second]: unknown[]): void {
    const writer = new InboxWriter(this.inbox, `${sender}`);
    if (method === 'appendFile' && DATA_FILE.test(first as string)) {
      writer.appendFile(first as string, Buffer.from(second as string, 'base64'));
    } else if (method === 'addCapture' && Number.isInteger(first)) {
      const capture = second as Capture;
      writer.addCapture(first as number, {
        ...capture,
        origin: { ...capture.origin, browser: this.browser },
      });
      const key = `${sender} ${first as number}`;
      if (!this.#shapes.has(key)) this.#lastNewsNs = nowNs();
      this.#shapes.add(key);
    } else if (method === 'setSurvey') {
      const { kernels, shapes, dispatches, pending } = first as Survey;
      this.#surveys.set(sender, { kernels: [...kernels], shapes: [...shapes], dispatches, pending });
      writer.setSurvey(this.#surveys.get(sender)!);
    }
  }
}

/** Resolves to what went wrong in the page. */
export async function capturePage(
  inbox: string,
  request: CaptureRequest,
  options: CapturePageOptions,
): Promise<string[]> {
  const { url, until, duration, headless } = options;
  if (until !== undefined) checkExpression(until);
  const binding = `gpuTracer${nowNs()}`;
  const bundle = readFileSync(join(__dirname, '../capturer.js'), 'utf8');
  const script = `((CAPTURE_REQUEST)=>{${bundle}})(${JSON.stringify({ ...request, binding })})\n//# sourceURL=${RECORDER_URL}`;
  const browser = await startBrowser(options);
  try {
    const { connection } = browser;
    const receiver = new Receiver(inbox, (await connection.browser.send('Browser.getVersion')).product);
    const pages = new OpenPages(Date.now(), headless);
    const injector = new Injector(script, binding, (target) => {
      target.session.on(
        'Runtime.bindingCalled',
        ({ name, payload }) => name === binding && receiver.receive(payload),
      );
      pages.watch(target);
    });
    const [page] = await traceAllTargets(connection, injector);
    const startNs = nowNs();
    const hasEnough = (_: Receiver, idleNs: number): boolean =>
      receiver.hasSettled ||
      (headless && !receiver.isWaiting && (idleNs > STUCK_NS || nowNs() > startNs + MAX_SEARCH_NS));
    const { incidents, sessions } = pages;
    const end = await waitForEnd(
      { pages: sessions, loading: navigate(page, url), recording: receiver, incidents },
      { ...options, ...(until === undefined && duration === undefined && { hasEnough }) },
    );
    // The last survey is sent a moment after the last submit.
    do await sleep(POLL_MS);
    while (
      receiver.isWaiting &&
      sessions.size > 0 &&
      !incidents.hasCrashed &&
      nowNs() < end.endNs + FINISH_NS
    );
    const problems = problemsOf({ ...end, recording: receiver, incidents, thrownAt: undefined }, url);
    return receiver.failure ? [...problems, receiver.failure] : problems;
  } finally {
    await browser.close();
  }
}
