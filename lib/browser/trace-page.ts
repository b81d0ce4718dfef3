// One run of a page, from the start of its browser to a complete trace.

import { attachToBrowser } from './attach';
import type { Browser } from './connection';
import { checkExpression, type End, type EndingOptions, waitForEnd } from './endings';
import { Incidents } from './incidents';
import { clockSkewMsOf, navigate, type Tab, traceAllTargets, traceNewTab } from './open-page';
import { Recording, type RecordingSettings } from './recording';
import { ignore, type Session, within } from './session';
import { startBrowser, type StartOptions } from './start';

/** A browser that has crashed is gone within this time. */
const EXIT_MS = 200;

export interface PageOptions extends RecordingSettings, StartOptions, EndingOptions {
  /** Without it, the pages that an attached browser has are traced. */
  readonly url: string | undefined;
  /** The endpoint of a browser that is running. */
  readonly attach: string | undefined;
  /** Load those pages anew. */
  readonly reload?: boolean;
  /** The browser is ready, and the page is about to be loaded. */
  onStart?(): void;
}

export interface PageRun extends End {
  readonly recording: Recording;
  readonly incidents: Incidents;
}

async function traceIn(
  { connection, hasCrashed }: Browser,
  path: string,
  options: PageOptions,
): Promise<PageRun> {
  const { url, attach, headless } = options;
  const [incidents, pages] = [new Incidents(), new Set<Session>()];
  const clockSkewMs = attach ? await clockSkewMsOf(connection) : 0;
  const recording = new Recording(path, { ...options, clockSkewMs }, (target) => {
    const { session, type } = target;
    incidents.watch(target);
    if (type !== 'page') return;
    pages.add(session);
    void session.closed.then(() => pages.delete(session));
    // Nobody could answer it.
    session.on('Page.javascriptDialogOpening', ({ type }) => {
      if (headless && !attach)
        session.send('Page.handleJavaScriptDialog', { accept: type === 'beforeunload' }).catch(ignore);
    });
  });
  let tab: Tab | undefined;
  try {
    if (attach && url) tab = await traceNewTab(connection, recording);
    const first = tab ? [tab.page] : await traceAllTargets(connection, recording);
    options.onStart?.();
    if (options.reload) for (const page of first) page.send('Page.reload').catch(ignore);
    // A server may never answer, so the other endings hold while the page loads.
    const loading = url ? navigate(first[0], url) : Promise.resolve(undefined);
    const end = await waitForEnd({ pages, loading, recording, incidents }, options);
    const isGone = end.ending === 'closed' && (await within(EXIT_MS, hasCrashed));
    const ending = isGone ? 'crashed' : end.ending;
    await recording.finish(ending === 'crashed');
    return { ...end, ending, recording, incidents };
  } finally {
    await tab?.close();
  }
}

/** Traces a page into the empty file at `path`. It throws if there is no browser to do that in. */
export async function tracePage(path: string, options: PageOptions): Promise<PageRun> {
  if (options.until !== undefined) checkExpression(options.until);
  const browser = await (options.attach ? attachToBrowser(options.attach) : startBrowser(options));
  try {
    return await traceIn(browser, path, options);
  } finally {
    await browser.close();
  }
}
