// Playwright's CDPSession cannot reach the sessions of Workers and frames. So it only carries the messages of a second
// session with the page. Below that one they are flat, and Chromium holds a new Worker for each flat session that asks.

import type { Page } from '@playwright/test';
import { Connection } from '../browser/connection';
import type { Session } from '../browser/session';

export async function connectTo(page: Page): Promise<Session> {
  const carrier = await page.context().newCDPSession(page);
  const { targetId } = (await carrier.send('Target.getTargetInfo')).targetInfo;
  const { sessionId } = await carrier.send('Target.attachToTarget', { targetId, flatten: false });
  const close = (): void => connection.close();
  const connection: Connection = new Connection(
    (message) => void carrier.send('Target.sendMessageToTarget', { sessionId, message }).catch(close),
  );
  carrier.on('Target.receivedMessageFromTarget', ({ message }) => connection.receive(message));
  page.once('close', close);
  // That is the connection's first session, whatever its target is.
  return connection.browser;
}
