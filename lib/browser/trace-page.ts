// One run of a page, from the start of its browser to a complete trace.

import { libraryOf } from '../model/stacks';
import type { Place } from '../util/source-maps/position';
import { attachToBrowser } from './attach';
import type { Browser } from './connection';
import { checkExpression, type End, type EndingOptions, waitForEnd } from './endings';
import type { Incidents, Thrown } from './incidents';
import { clockSkewMsOf, navigate, type Tab, traceAllTargets, traceNewTab } from './open-page';
import { OpenPages } from './open-pages';
import { Recording, type RecordingSettings } from './recording';
import { ignore, within } from './session';
import { startBrowser, type StartOptions } from './start';

/** A browser that has crashed is gone within this time. */
const EXIT_MS = 200;
const MAPPING_MS = 5000;

export interface PageOptions extends RecordingSettings, StartOptions, EndingOptions<Recording> {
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
  /** Where the first error came from that nothing caught. */
  readonly thrownAt: Place | undefined;
}

/** The innermost place in the error's stack that is not a package's. */
async function placeOfThrown({ target, details }: Thrown, recording: Recording): Promise<Place | undefined> {
  const frames = (details.stackTrace?.callFrames ?? [details]).flatMap(({ url, lineNumber, columnNumber }) =>
    url ? { file: url, line: lineNumber + 1, column: columnNumber + 1, function: '' } : [],
  );
  const places = await recording.placesOf(frames, target, details.executionContextId ?? 0);
  return places.find(({ file }) => libraryOf({ file, line: 0 }) === undefined) ?? places[0];
}

async function traceIn(
  { connection, hasCrashed }: Browser,
  path: string,
  options: PageOptions,
): Promise<PageRun> {
  const { url, attach, headless } = options;
  const clockSkewMs = attach ? await clockSkewMsOf(connection) : 0;
  const pages = new OpenPages(Date.now() + clockSkewMs, headless && !attach);
  const { incidents } = pages;
  const recording = new Recording(path, { ...options, clockSkewMs }, (target) => pages.watch(target));
  let tab: Tab | undefined;
  try {
    if (attach && url) tab = await traceNewTab(connection, recording);
    const first = tab ? [tab.page] : await traceAllTargets(connection, recording);
    options.onStart?.();
    if (options.reload) for (const page of first) page.send('Page.reload').catch(ignore);
    // A server may never answer, so the other endings hold while the page loads.
    const loading = url ? navigate(first[0], url) : Promise.resolve(undefined);
    const end = await waitForEnd({ pages: pages.sessions, loading, recording, incidents }, options);
    const isGone = end.ending === 'closed' && (await within(EXIT_MS, hasCrashed));
    const ending = isGone ? 'crashed' : end.ending;
    await recording.finish(ending === 'crashed');
    const [thrown] = incidents.thrown;
    const thrownAt = thrown && (await within(MAPPING_MS, placeOfThrown(thrown, recording)));
    return { ...end, ending, recording, incidents, thrownAt };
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
