import { writeFileSync } from 'node:fs';
import type { DiffInput } from '../../analysis/diff/input';
import { problemsOf, softwareNotice, warningsOfPage, whyNoDevice } from '../../browser/diagnosis';
import { QUIET_NS } from '../../browser/endings';
import { hasDisplay } from '../../browser/flags';
import type { Recording } from '../../browser/recording';
import { type PageOptions, type PageRun, tracePage } from '../../browser/trace-page';
import { withoutSecrets } from '../../browser/urls';
import { nowNs } from '../../sources/v8/clock';
import { usageError } from '../command';
import type { RunSettings } from '../settings/table';
import type { Contender } from './contender';

/** A page that animates is traced for this many frames, and then for this long. */
const [FIRST_FRAMES, ANIMATION_NS] = [10, 2e9];
/** Any other gets this long to finish. */
const MAX_RUN_NS = 60e9;

const CUT_SHORT =
  `The page was still drawing ${ANIMATION_NS / 1e9} s after its first ${FIRST_FRAMES} frames, so each run ended ` +
  'there. To compare more of it, give --until or --duration.';

const framesOf = ({ realms }: Recording): number =>
  realms.reduce((most, { frames }) => Math.max(most, frames), 0);

/** For a run that has neither --until nor --duration. */
function defaultEndings(delay = 0): Pick<PageOptions, 'onQuiet' | 'hasEnough'> {
  let startNs: number | undefined;
  let animatedNs = Infinity;
  return {
    onQuiet: () => true,
    hasEnough(recording) {
      startNs ??= nowNs() + 1e9 * delay;
      if (framesOf(recording) >= FIRST_FRAMES) animatedNs = Math.min(animatedNs, Math.max(startNs, nowNs()));
      const animates = recording.realms.some(({ lastFrameNs }) => lastFrameNs > animatedNs + ANIMATION_NS);
      return animates || nowNs() > startNs + MAX_RUN_NS;
    },
  };
}

/** Whether the run was ended while the page was still at work. */
const isCut = ({ ending, recording, endNs }: PageRun): boolean =>
  (ending === 'enough' || ending === 'duration') && endNs - recording.lastWorkNs < QUIET_NS;

function whyUseless(run: PageRun, options: PageOptions): string[] {
  const { ending, recording } = run;
  const problems = problemsOf(run, options.url);
  if (problems.length > 0) return problems;
  if (ending === 'closed') return ['Its window was closed. Leave it open, or add --headless.'];
  if (!recording.hasDevice) return [whyNoDevice(run, options)];
  if (recording.lastWorkNs === 0)
    return ['The page has a WebGPU device or a WebGL context, but gave it no work.'];
  if (ending === 'full' || (options.until !== undefined && ending !== 'until'))
    return warningsOfPage(run, options);
  if (ending !== 'enough' || !isCut(run) || framesOf(recording) >= FIRST_FRAMES) return [];
  return [
    `It was still at work after ${MAX_RUN_NS / 1e9} s, and draws no frames with requestAnimationFrame. Say when it ` +
      'is done with --until, or give a --duration.',
  ];
}

/** Each run has a new browser and a new profile, so that none finds the caches or the storage of another. */
export class TracedPage implements Contender {
  readonly name: string;

  constructor(
    private readonly url: string,
    side: string,
    private readonly settings: RunSettings,
  ) {
    this.name = `${withoutSecrets(url)} (${side})`;
  }

  async trace(
    path: string,
    fullStart: boolean,
    onEnd: () => Promise<void>,
    read: () => Promise<DiffInput>,
  ): Promise<DiffInput> {
    const { url, settings } = this;
    const { until, duration, delay, headless } = settings;
    const options: PageOptions = {
      ...settings,
      ...(until === undefined && duration === undefined && defaultEndings(delay)),
      url,
      attach: undefined,
      reload: false,
      headless: headless || !hasDisplay(),
      fullStart,
    };
    writeFileSync(path, '');
    const run = await tracePage(path, options);
    await onEnd();
    const causes = whyUseless(run, options);
    if (causes.length > 0) throw usageError(`${this.name} cannot be compared. ${causes.join(' ')}`);

    const input = await read();
    const trace = input.trace!;
    trace.isCut = isCut(run) && trace.frames > 0;
    input.warnings.unshift(
      ...(trace.software ? [softwareNotice(input.conditions.device, options)] : []),
      ...(trace.isCut && run.ending === 'enough' ? [CUT_SHORT] : []),
      ...warningsOfPage(run, options),
    );
    return input;
  }
}
