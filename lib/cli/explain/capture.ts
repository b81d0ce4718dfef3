// Runs a command or a page, and captures the dispatches of one kernel.

import { hasDisplay } from '../../browser/flags';
import { withoutSecrets } from '../../browser/urls';
import { readInbox } from '../../capture/inbox';
import { type CaptureRequest, REQUEST_VARIABLE } from '../../capture/messages';
import { attempt } from '../../util/attempt';
import { shortName } from '../../util/text';
import { printMessage } from '../../util/write';
import { preloadVariables } from '../run/environment';
import type { InheritedResources } from '../run/inherited-resources';
import { execute } from '../run/program';
import { limitsOfCommand } from '../run/runtimes';
import { untilSignal } from '../run/signals';
import type { RunSettings } from '../settings/table';

/** A command that goes on for this long after a capture may be a server, or an animation. */
const REMINDER_MS = 5000;

/** Both resolve to what went wrong with the program. */
export async function captureCommand(
  inbox: string,
  request: CaptureRequest,
  words: string[],
  inherited: InheritedResources,
): Promise<string[]> {
  const env = {
    ...process.env,
    ...preloadVariables(words),
    [REQUEST_VARIABLE]: JSON.stringify({ ...request, folder: inbox }),
  };
  let hadCapture = false;
  const reminder = setInterval(() => {
    if (hadCapture) {
      printMessage(
        `${shortName(request.name)} is captured. It is replayed once the program has ended, as with Ctrl-C.`,
      );
      clearInterval(reminder);
    }
    hadCapture = attempt(() => readInbox(inbox).captures.length > 0) ?? false;
  }, REMINDER_MS);
  const exit = await execute(words, env, inherited).finally(() => clearInterval(reminder));
  const ending = typeof exit === 'number' ? `status ${exit}` : exit;
  return [
    ...(exit === 0 || exit === 'SIGINT' ? [] : [`The program ended with ${ending}.`]),
    ...limitsOfCommand(words),
  ];
}

export function captureUrl(
  inbox: string,
  request: CaptureRequest,
  url: string,
  settings: RunSettings,
): Promise<string[]> {
  const { capturePage } =
    require('../../browser/capture-page') as typeof import('../../browser/capture-page');
  const [stop, headless] = [new AbortController(), settings.headless || !hasDisplay()];
  printMessage(
    `Waiting for ${shortName(request.name)} in ${withoutSecrets(url)}${headless ? ', headless' : ''}. Ctrl-C ends the wait.`,
  );
  return untilSignal(stop, () =>
    capturePage(inbox, request, { ...settings, url, headless, stop: stop.signal }),
  );
}
