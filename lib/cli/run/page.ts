// A page as the subject of `run`.

import { problemsOf, softwareNotice, warningsOfPage, whyNoDevice } from '../../browser/diagnosis';
import { hasDisplay } from '../../browser/flags';
import { type PageOptions, tracePage } from '../../browser/trace-page';
import { withoutSecrets } from '../../browser/urls';
import { printMessage } from '../../util/write';
import { usageError } from '../command';
import type { RunSettings } from '../settings/table';
import { quoted } from './next-command';
import { untilSignal } from './signals';
import type { Outcome, Subject } from './subject';

function startMessage({ url, attach, reload, headless, until, duration }: PageOptions): string {
  const what = url ? withoutSecrets(url) : "the browser's pages";
  const hint = url || reload ? '' : ' Only new devices are timed, so reload the page.';
  const endsByItself = until !== undefined || duration !== undefined;
  const end = endsByItself
    ? ''
    : headless || attach
      ? ' Press Ctrl-C to end.'
      : ' Close its window, or press Ctrl-C, to end.';
  return `Tracing ${what}${headless && !attach ? ', headless' : ''}.${hint}${end}`;
}

function quietMessage(hasWorked: boolean): string {
  return `The page ${hasWorked ? 'has stopped using' : 'has not used'} the GPU. Press Ctrl-C for the summary.`;
}

async function trace(url: string | undefined, settings: RunSettings, path: string): Promise<Outcome> {
  const stop = new AbortController();
  const options: PageOptions = {
    ...settings,
    url,
    headless: settings.headless || !hasDisplay(),
    stop: stop.signal,
    onStart: () => printMessage(startMessage(options)),
    onQuiet(hasWorked) {
      const waitsForNothing = settings.until === undefined && settings.duration === undefined;
      if (options.headless && !settings.attach && waitsForNothing) printMessage(quietMessage(hasWorked));
      return false;
    },
  };
  const run = await untilSignal(stop, () => tracePage(path, options));

  const problems = problemsOf(run, url);
  const causes = problems.length > 0 || run.recording.hasDevice ? problems : [whyNoDevice(run, options)];
  const signal = stop.signal.reason as NodeJS.Signals | undefined;
  return {
    // Ctrl-C is the usual way to end a page.
    exit: signal && signal !== 'SIGINT' ? signal : Number(problems.length > 0),
    warnings: warningsOfPage(run, options),
    lead: (software) => [...problems, ...(software ? [softwareNotice(software, options)] : [])],
    isPage: true,
    forExplain:
      url && !settings.attach
        ? quoted(withoutSecrets(url)) + (url === withoutSecrets(url) ? '' : '…')
        : undefined,
    whyNothingWritten: () => [...causes, ...run.recording.warnings].join(' '),
  };
}

/** Without a URL, it is the pages of the browser that --attach names. */
export function pageSubject(url: string | undefined, settings: RunSettings): Subject {
  return {
    name: withoutSecrets(url ?? 'browser'),
    async trace(path, onEnd) {
      const outcome = await trace(url, settings, path);
      await onEnd();
      return outcome;
    },
    runUntraced: () =>
      Promise.reject(usageError('There is nowhere to write the trace, so the page is not opened.')),
  };
}
