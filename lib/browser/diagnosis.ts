// Says what went wrong in the run of a page, and what to do about it.

import { formatLocation } from '../model/stacks';
import { type Place, splitColumn } from '../util/source-maps/position';
import { formatCount } from '../util/text';
import type { Progress } from './endings';
import { hasGpuDevice } from './flags';
import { describeException, shownText, type Thrown } from './incidents';
import type { PageOptions, PageRun } from './trace-page';

const LOAD_REMEDIES: [RegExp, string][] = [
  [/CONNECTION_REFUSED/, 'Start its server first, and check the port.'],
  [/CERT_/, 'For a certificate of your own, add --browser-arg=--ignore-certificate-errors.'],
  [/SSL_PROTOCOL/, 'Its server may speak http, and not https.'],
  [/status 40[13]|AUTH/, 'The browser has a new profile. To use one that is logged in, see --attach.'],
];

function describeThrown({ target, details }: Thrown, count: number, at: Place | undefined): string {
  const place = at ? ` at ${shownText(formatLocation({ ...splitColumn(at.file), line: at.line }))}` : '';
  const more = count > 1 ? `, and then ${formatCount(count - 1)} more` : '';
  return `${target.type === 'worker' ? 'A Worker' : 'The page'} threw ${describeException(details)}${place}${more}.`;
}

/** What any run of a page has, whatever it is for. */
type Visit = Omit<PageRun, 'recording'> & { readonly recording: Progress };

/** Why the run did not get to its end. */
function failureOf({ ending, loadError = '', untilError }: Visit): string | undefined {
  if (ending === 'notLoaded') {
    const remedy = LOAD_REMEDIES.find(([pattern]) => pattern.test(loadError))?.[1] ?? 'Check its URL.';
    return `The page did not load: ${shownText(loadError)}. ${remedy}`;
  }
  if (ending === 'crashed')
    return 'The page or its browser crashed, as happens when it runs out of memory. The trace ends there.';
  if (ending !== 'stuck') return undefined;
  const threw = untilError ? ` The expression threw ${untilError}.` : '';
  return `The page then did nothing for 10 s, so the run ended before --until was true.${threw}`;
}

/** The errors of the page's own code, and its scripts that did not load. */
function errorsOf({ incidents, recording, ending, thrownAt }: Visit, url = ''): string[] {
  const { thrown, failedScript } = incidents;
  // Many a page does well without one of its scripts.
  const lacksScript =
    failedScript && ending !== 'notLoaded' && (ending === 'stuck' || recording.lastWorkNs === 0);
  const remedy = url.startsWith('file:') ? ' Modules and Workers need a server, such as "npx vite".' : '';
  return [
    ...(lacksScript ? [`A script did not load: ${failedScript}.${remedy}`] : []),
    ...(thrown.length > 0 ? [describeThrown(thrown[0], thrown.length, thrownAt)] : []),
  ];
}

/** All that makes the run a failure. */
export function problemsOf(run: Visit, url?: string): string[] {
  const failure = failureOf(run);
  return [...errorsOf(run, url), ...(failure ? [failure] : [])];
}

/** For a page that has made no device that could be timed. */
export function whyNoDevice({ recording, incidents, ending }: PageRun, { attach, url }: PageOptions): string {
  if (recording.usesOlderDevice || (attach && !url))
    return 'No page drew with WebGL or requested a WebGPU device during the run, and an older one cannot be timed. Add --reload, or give the URL.';
  if (incidents.isInsecure)
    return (
      'The page drew nothing with WebGL, and has no WebGPU, because it is not from https or localhost. Serve it from one of those, or add ' +
      '--browser-arg=--unsafely-treat-insecure-origin-as-secure=ORIGIN.'
    );
  const isEarly = ending === 'duration' || ending === 'until';
  return (
    'The page used no GPU: it requested no WebGPU device, and drew nothing with WebGL. ' +
    (isEarly
      ? `If it does so later, the run ended too soon: check --${ending}.`
      : 'If it needs a click for that, run it in a window.')
  );
}

/** `name` is that of the adapter. */
export function softwareNotice(name: string, { attach, headless }: PageOptions): string {
  const remedy = attach
    ? 'Its page chrome://gpu says why.'
    : process.platform === 'linux' && !hasGpuDevice()
      ? 'This machine shows no GPU: run it on one that has one, or give the container its GPU.'
      : `Check the GPU's ${process.platform === 'linux' ? 'Vulkan driver with "gpu-tracer doctor"' : 'driver'}` +
        `${headless ? ', try it with a window' : ''}, or add --browser-arg=--ignore-gpu-blocklist.`;
  return `The browser fell back to software (${shownText(name)}), so these times tell little about a GPU. ${remedy}`;
}

/** What else the user should know. */
export function warningsOfPage(
  { recording, incidents, ending, untilError }: PageRun,
  { until }: PageOptions,
): string[] {
  const threw = untilError ? ` It threw ${untilError}.` : '';
  return [
    ...recording.warnings,
    ...(incidents.gpuError ? [`WebGPU refused some of the page's work: ${incidents.gpuError}.`] : []),
    ...(until !== undefined && ending !== 'until' && ending !== 'stuck' && ending !== 'notLoaded'
      ? [`The run ended before --until was true.${threw}`]
      : []),
  ];
}
