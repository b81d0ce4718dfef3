// Kernels that are compiled in the middle of an animation, so that a frame waits for them.

import { Action, Activity, ObjectKind } from '../../../format/records';
import type { FrameMark, HostSpan, ProcessInfo } from '../../../model/catalog';
import { Tally } from '../../../stats/tally';
import { LazyMap } from '../../../util/lazy-map';
import { formatCounted, shortName } from '../../../util/text';
import { Culprits } from '../culprits';
import type { Advice, Rule } from '../types';
import { MIN_REPEATS } from './rebuilt';

/** The first frames are part of loading. */
const LOADING_FRAMES = 2;
/** Less time than this in all is no stutter. */
const MIN_NS = 2e6;

class Late {
  frames = 0;
  /** When its first frame after those began. */
  frameNs = Infinity;
  count = 0;
  ns = 0;
  readonly contents = new Set<number | undefined>();
  readonly kernels = new Tally<string>();
  readonly culprits = new Culprits();
}

export class LateCompile implements Rule {
  readonly #processes = new LazyMap((_: ProcessInfo) => new Late());

  addFrame({ process, source, timeNs }: FrameMark): void {
    const late = this.#processes.of(process);
    if (source === 'animation' && late.frames++ === LOADING_FRAMES) late.frameNs = timeNs;
  }

  addSpan(span: HostSpan): void {
    const { activity, isAsync, use, timeNs, endNs, compiled } = span;
    const late = activity === Activity.Compile && !isAsync && use && this.#processes.get(span.process);
    if (!late || timeNs < late.frameNs) return;
    late.ns += endNs - timeNs;
    if (compiled) late.kernels.add(compiled.text, endNs - timeNs);
    if (use.action !== Action.Create || use.object !== ObjectKind.Pipeline) return;
    late.count++;
    late.contents.add(use.content);
    late.culprits.add(span);
  }

  advice(): Advice[] {
    return [...this.#processes.values()].flatMap(({ count, ns, contents, kernels, culprits }): Advice[] => {
      // If nearly all are the same, the rule for what is rebuilt has the better remedy.
      if (count === 0 || ns < MIN_NS || count >= contents.size + MIN_REPEATS) return [];
      const kernel = kernels.largest();
      const which =
        kernel === undefined
          ? ''
          : count > 1
            ? `, ${shortName(kernel)} the longest`
            : `: ${shortName(kernel)}`;
      return [
        {
          type: 'lateCompile',
          message: `${formatCounted(count, 'program')} compiled and linked in a frame${which}`,
          remedy: 'Compile each while loading, or ask for the result only once it is ready.',
          gainNs: ns,
          kernel,
          ...culprits.describe(),
          label: undefined,
        },
      ];
    });
  }
}
