// Gets hold of the pages to trace, in a browser that was started for the run or in one that was running.

import { GpuTracerError, messageOf } from '../util/errors';
import type { Connection } from './connection';
import { type Attachment, ignore, type Session, within } from './session';
import type { Injector } from './target';

const ANSWER_MS = 30_000;

const isWebPage = ({ type, url }: Attachment['targetInfo']): boolean =>
  type === 'page' && !/^(devtools|chrome-extension):/.test(url);

/** Traces all the browser's targets, now and later. Resolves to the pages that it has now. */
export async function traceAllTargets(
  { browser }: Connection,
  recording: Pick<Injector, 'add'>,
): Promise<Session[]> {
  const pages: Promise<Session>[] = [];
  let onPage = (): void => {};
  const hasPage = new Promise<void>((done) => (onPage = done));
  await browser.attachChildren((session, attachment) => {
    const added = recording.add(session, attachment);
    if (!isWebPage(attachment.targetInfo)) return;
    pages.push(within(ANSWER_MS, added).then(() => session));
    onPage();
  });
  await within(ANSWER_MS, Promise.race([hasPage, browser.closed]));
  if (pages.length === 0)
    throw new GpuTracerError('ERR_USAGE', 'The browser has no page to trace. Open one.');
  return Promise.all(pages);
}

export interface Tab {
  readonly page: Session;
  close(): Promise<unknown>;
}

/** Traces one new tab, and leaves the others alone. Electron has no tabs, so there it is the first window. */
export async function traceNewTab(connection: Connection, recording: Pick<Injector, 'add'>): Promise<Tab> {
  const { browser } = connection;
  const created = await browser.send('Target.createTarget', { url: 'about:blank' }).catch(ignore);
  const { targetInfos } = await browser.send('Target.getTargets');
  const targetInfo = targetInfos.find((each) =>
    created ? each.targetId === created.targetId : isWebPage(each),
  );
  if (!targetInfo)
    throw new GpuTracerError('ERR_USAGE', 'The browser cannot open a page, and has none. Open one.');
  const page = await connection.attachTo(targetInfo.targetId);
  await recording.add(page, { targetInfo, waitingForDebugger: false });
  return {
    page,
    close: async () => created && within(ANSWER_MS, browser.send('Target.closeTarget', created)),
  };
}

/** Resolves to why the page did not load, if it did not. */
export async function navigate(page: Session, url: string): Promise<string | undefined> {
  const statuses = new Map<string, number>();
  page.on('Network.responseReceived', ({ type, loaderId, response }) => {
    if (type === 'Document' && statuses.size === 0) statuses.set(loaderId, response.status);
  });
  try {
    const { errorText, isDownload, loaderId } = await page.send('Page.navigate', { url });
    if (isDownload) return 'it is a download, and not a page';
    // The response is reported by the page's own process, and so before the answer to any command that goes there.
    if (!errorText) await within(ANSWER_MS, page.send('Runtime.getIsolateId'));
    const status = statuses.get(loaderId!) ?? 0;
    return status >= 400 ? `its server answered with status ${status}` : errorText || undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** How far the browser's wall clock is ahead of this machine's, where that can be told from the delay of asking. */
export async function clockSkewMsOf(connection: Connection): Promise<number> {
  const { browser } = connection;
  const target = (await browser.send('Target.getTargets')).targetInfos.find(isWebPage);
  if (!target) return 0;
  const page = await connection.attachTo(target.targetId);
  const beforeMs = Date.now();
  const answer = await within(1000, page.send('Runtime.evaluate', { expression: '+new Date' }));
  const afterMs = Date.now();
  const theirMs: unknown = answer?.result.value;
  return typeof theirMs === 'number' && (theirMs < beforeMs - 1 || theirMs > afterMs + 1)
    ? theirMs - (beforeMs + afterMs) / 2
    : 0;
}
