// Runs a command or a page, and captures the dispatches of one kernel.

import { hasDisplay } from '../../browser/flags';
import { withoutSecrets } from '../../browser/urls';
import { type Inbox, readInbox } from '../../capture/inbox';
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

/** A command that goes on for this long with no change may be a server, or an animation. */
const REMINDER_MS = 2500;

function newsOf(name: string, { captures, surveys }: Inbox): string | undefined {
  if (captures.length > 0)
    return `${name} is captured. It is replayed once the program has ended, as with Ctrl-C.`;
  const runsOthers =
    surveys.some(({ kernels }) => kernels.length > 0) && surveys.every(({ dispatches }) => dispatches === 0);
  return runsOthers
    ? `${name} has not been dispatched so far. Ctrl-C ends the program, and lists the kernels that have.`
    : undefined;
}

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
  const told = new Set<string>();
  let lastNews: string | undefined;
  const reminder = setInterval(() => {
    const news = attempt(() => newsOf(shortName(request.name), readInbox(inbox)));
    if (news && news === lastNews && !told.has(news)) {
      printMessage(news);
      told.add(news);
    }
    lastNews = news;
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
