// Starts a browser with the first flags that give it the GPU. On Linux no one set does everywhere, and a page whose
// browser has fallen back to software by itself loses its device as soon as it draws.

import type { Browser, Connection } from './connection';
import { browserFlags, graphicsChoices } from './flags';
import { findBrowser, launchBrowser } from './launch';
import { ignore, type Session, within } from './session';

const PROBE_MS = 10_000;
/** Any page of the browser's own is a secure context, and needs no network. */
const PROBE_URL = 'chrome://version';
const HAS_HARDWARE =
  'navigator.gpu.requestAdapter().then((adapter) => Boolean(adapter && !adapter.info.isFallbackAdapter))';

export interface StartOptions {
  readonly browser: string | undefined;
  readonly browserArg: readonly string[] | undefined;
  readonly headless: boolean;
}

/** Opens a page that has WebGPU, and nothing of the user's. */
export async function openOwnPage(
  connection: Connection,
  background: boolean,
): Promise<{ page: Session; targetId: string }> {
  const { targetId } = await connection.browser.send('Target.createTarget', {
    url: 'about:blank',
    background,
  });
  const page = await connection.attachTo(targetId);
  await page.send('Page.navigate', { url: PROBE_URL });
  return { page, targetId };
}

async function hasHardwareAdapter(connection: Connection): Promise<boolean> {
  const { browser } = connection;
  const { page, targetId } = await openOwnPage(connection, true);
  const ask = async (): Promise<boolean> =>
    (await page.send('Runtime.evaluate', { expression: HAS_HARDWARE, awaitPromise: true })).result.value ===
    true;
  // A browser that has just started may answer before it knows its GPU.
  const hasHardware = (await ask()) || (await browser.send('SystemInfo.getInfo').then(ask));
  await browser.send('Target.closeTarget', { targetId }).catch(ignore);
  await page.closed;
  return hasHardware;
}

export async function startBrowser({
  browser: given,
  browserArg = [],
  headless,
}: StartOptions): Promise<Browser> {
  const path = given ?? findBrowser();
  const choices = graphicsChoices(headless);
  for (;;) {
    const browser = await launchBrowser(path, browserFlags(headless, [...choices.shift()!, ...browserArg]));
    if (choices.length === 0 || (await within(PROBE_MS, hasHardwareAdapter(browser.connection))))
      return browser;
    await browser.close();
  }
}
