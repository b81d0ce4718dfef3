// Where the causes of the verdict lead: to what the verdict says of each, and to where each took most time.

import type { CopyTotals } from '../../analysis/copies';
import { subjectOf } from '../../analysis/finding-subject';
import type { Finding } from '../../analysis/findings';
import type { Facts } from '../../analysis/verdict/message';
import { describePlace } from '../../model/place-names';
import { type Cause, CAUSE_NAMES, CAUSES, largestCause, SAMPLED_CAUSES } from '../../query/gaps/causes';
import { shortName } from '../../util/text';
import type { CauseData, Target } from './data';
import type { Link } from './links';
import type { Targets } from './targets';

export class CauseLinks {
  /** The costliest comes first. */
  readonly #copies: readonly CopyTotals[];

  constructor(
    readonly facts: Facts,
    findings: readonly Finding[],
    private readonly targets: Targets,
  ) {
    this.#copies = findings.flatMap((finding) => (finding.type === 'copies' ? finding.copies : []));
  }

  /** The largest comes first. */
  list(): CauseData[] {
    const { spanNs, timesNs } = this.facts;
    return CAUSES.filter((cause) => timesNs[cause] > 0)
      .map((cause) => ({
        cause,
        name: CAUSE_NAMES[cause],
        ns: timesNs[cause],
        share: timesNs[cause] / spanNs,
        estimated: SAMPLED_CAUSES.includes(cause),
        target: this.placeOf(cause),
      }))
      .sort((a, b) => b.ns - a.ns);
  }

  /** The links of a text about a cause: to the kernel, call or function that it names, and then to the cause's place. */
  of(cause: Cause, text: string): Link[] {
    // A verdict that blames tracing goes on with the largest cause of the program's own.
    const own = cause === 'tracer' ? largestCause({ ...this.facts.timesNs, tracer: -1 }) : cause;
    const named = this.#culprits(own).filter(([label, target]) => target && text.includes(label));
    const place = this.placeOf(cause);
    if (place?.type === 'gap') return [...named, ['Largest gap', place]];
    return named.length > 0 || cause === 'gpu' ? named : [['Longest run', place]];
  }

  /** Where a kernel was compiled: its first run, if that is where the time went, and else its row. */
  compilingOf(name: string): Target | undefined {
    const { firstRunsNs, timesNs } = this.facts;
    return (
      (2 * firstRunsNs > timesNs.compile ? this.targets.firstRun(name) : undefined) ??
      this.targets.row({ name })
    );
  }

  #culprits(cause: Cause): Link[] {
    const { targets } = this;
    const { costliest, functions, compiled, evidence } = this.facts;
    if (cause === 'gpu') return costliest ? [[shortName(costliest.name), targets.row(costliest)]] : [];
    if (cause === 'javascript')
      return functions.slice(0, 1).map((hot) => [describePlace(hot, hot.hottestLine), targets.samples(hot)]);
    const links = [...evidence.calls(cause)]
      .sort(([, a], [, b]) => b.ns - a.ns)
      .slice(0, 1)
      .map(([name, { callers }]): Link => [shortName(name), targets.calls(name, callers.largest())]);
    const other = (cause === 'sleep' || cause === 'waiting') && evidence.duringSleep.largest();
    if (other) links.push([describePlace(other), targets.samples(other)]);
    const name = cause === 'compile' ? compiled.largest() : undefined;
    return name === undefined ? links : [...links, [shortName(name), this.compilingOf(name)]];
  }

  /** The gap in which it took most time. If it lies mostly in the GPU's work, that work. */
  placeOf(cause: Cause): Target | undefined {
    const { targets } = this;
    const { costliest, timesNs, idleNs } = this.facts;
    if (cause === 'gpu') return costliest && targets.row(costliest);
    if (2 * idleNs[cause] >= timesNs[cause]) return targets.gapOf(cause);
    if (cause === 'compile') return targets.firstRun();
    const copy = this.#copies.find(({ direction }) => direction === cause);
    return copy
      ? targets.zone({ name: copy.name, kind: 'copy' }, subjectOf(copy).zone)
      : targets.gapOf(cause);
  }
}
