import { Kind, KINDS } from '../format/records';
import { isAutomaticScope } from '../model/kinds';
import { ByName } from '../query/by-name';
import { placeOfZone, type ZonePlace } from '../query/flame/zone-tree';
import { EARLY_EXECUTIONS, type SlowStart, SlowStartDetector } from '../query/slow-start';
import type { ZoneRow } from '../query/zone-row';
import { formatDuration, shortName } from '../util/text';
import { withSubject } from './finding-subject';

const MAX_SLOW_STARTS = 3;

export type SlowStartFinding = {
  type: 'slowFirstRun';
  message: string;
  name: string;
  kind: string;
} & SlowStart;

/** Finds the names whose slow first executions cost the most time. */
export class SlowStarts {
  /** For each name of each process, a detector and the first run of each kind of zone. */
  readonly #detectors = new ByName(({ text }) => ({
    name: text,
    byKind: [] as ({ detector: SlowStartDetector; first: ZonePlace } | undefined)[],
  }));

  add(zone: ZoneRow): void {
    const { kind, busyNs, selfNs, workgroups } = zone;
    // A zone that spends most of its time in the zones inside it would only repeat their findings.
    if (isAutomaticScope(kind) || selfNs < busyNs / 2) return;
    // A copy has no warm-up. An indirect dispatch has no known size, so a slow first one may have had more to do.
    if (kind === Kind.Copy || (kind === Kind.Dispatch && workgroups === 0)) return;
    const { detector } = (this.#detectors.of(zone).byKind[kind] ??= {
      detector: new SlowStartDetector(workgroups),
      first: placeOfZone(zone),
    });
    detector.add(busyNs, workgroups);
  }

  findings(): SlowStartFinding[] {
    const found = this.#detectors.all.flatMap(({ name, byKind }) =>
      byKind.flatMap((runs, kind): SlowStartFinding[] => {
        const start = runs?.detector.slowStart();
        if (!start) return [];
        const when =
          start.slowRuns === 1
            ? 'the first time'
            : `over ${start.slowRuns} of its first ${EARLY_EXECUTIONS} executions`;
        const message =
          `"${shortName(name)}" took ${formatDuration(start.slowNs)} ${when}, ` +
          `then ${formatDuration(start.laterMeanNs)} on average. Warm it up before you measure.`;
        return [
          withSubject(
            { zone: runs!.first },
            { type: 'slowFirstRun', message, name, kind: KINDS[kind], ...start },
          ),
        ];
      }),
    );
    const lostNs = ({ slowNs, slowRuns, laterMeanNs }: SlowStart): number => slowNs - slowRuns * laterMeanNs;
    return found.sort((a, b) => lostNs(b) - lostNs(a)).slice(0, MAX_SLOW_STARTS);
  }
}
