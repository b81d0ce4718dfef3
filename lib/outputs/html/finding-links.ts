// Gives each finding links to the places on the page that it speaks of.

import { DIRECTION_WORDS, isNotable } from '../../analysis/copies';
import { processOf } from '../../analysis/finding-process';
import { subjectOf } from '../../analysis/finding-subject';
import type { Finding } from '../../analysis/findings';
import type { Report } from '../../analysis/report';
import { functionsWorthNaming } from '../../analysis/verdict/verdict';
import { isGpuWork, kindNamed } from '../../model/kinds';
import { describePlace } from '../../model/place-names';
import { formatDuration, shortName } from '../../util/text';
import { splitFindings } from '../finding-order';
import { heapLines } from '../table';
import type { CauseLinks } from './cause-links';
import type { FindingData, ReportData } from './data';
import { type Link, withLinks } from './links';
import type { Targets } from './targets';

/** A finding that sums up many rows or queues links to this many of them. */
const MAX_EXAMPLES = 3;

class FindingLinks {
  /** `ofCauses` is undefined if there is no verdict. */
  constructor(
    private readonly report: Report,
    private readonly targets: Targets,
    private readonly ofCauses: CauseLinks | undefined,
  ) {}

  of(finding: Finding): Link[] {
    const { targets } = this;
    const { queue, zone } = subjectOf(finding);
    switch (finding.type) {
      case 'verdict':
        return this.ofCauses!.of(finding.cause, finding.message);
      case 'causes':
        return this.ofCauses!.list()
          .filter(({ name }) => finding.message.includes(` ${name} `))
          .map(({ name, target }) => [name, target]);
      case 'javascript':
        return functionsWorthNaming(finding.functions, this.ofCauses!.facts.spanNs).map((hot) => [
          describePlace(hot, hot.hottestLine),
          targets.samples(hot),
        ]);
      case 'native':
        // The timeline has no samples of native code.
        return [];
      case 'busy':
        return [[finding.queue, targets.queue(queue!)]];
      case 'idle':
        return [finding.longestOfAll ?? [], finding.longest]
          .flat()
          .map((gap) => [
            `Gap of ${formatDuration(gap.durationNs)} at ${formatDuration(Math.max(0, gap.afterNs))}`,
            targets.gap(queue!, gap, gap === finding.longestOfAll),
          ]);
      case 'slowFirstRun':
        return [['First run', targets.zone(finding, zone)]];
      case 'copies':
        return finding.copies
          .filter(isNotable)
          .map((copy) => [
            shortName(copy.name) + DIRECTION_WORDS[copy.direction],
            targets.zone({ name: copy.name, kind: 'copy' }, subjectOf(copy).zone),
          ]);
      case 'shortZones': {
        const short = this.report.zones.filter(
          ({ medianNs, timed }) => timed !== 0 && medianNs < finding.underNs,
        );
        const work = short.filter(({ kind }) => isGpuWork(kindNamed(kind)));
        return (work.length > 0 ? work : short)
          .sort((a, b) => b.count - a.count)
          .slice(0, MAX_EXAMPLES)
          .map((row) => [row.name, targets.row(row)]);
      }
      case 'memoryGrowth':
        return [
          [finding.counter, targets.counter(finding.counter, (process) => process === processOf(finding))],
        ];
      case 'frames':
        return [finding.interval, finding.gpu ?? finding.interval].map(({ worstFrame }) => [
          `Frame ${worstFrame}`,
          targets.frame(finding, worstFrame),
        ]);
      case 'frameBudget':
        return this.report.findings.flatMap((other) =>
          other.type === 'slowFrame' && processOf(other) === processOf(finding) ? this.of(other) : [],
        );
      case 'slowFrame':
        return [[`Frame ${finding.frame}`, targets.frame(finding, finding.frame)]];
      case 'otherQueues':
        return subjectOf(finding)
          .queues!.slice(0, MAX_EXAMPLES)
          .map((each) => [each.queue!.name, targets.queue(each)]);
      case 'kernelLimit':
        return [[shortName(finding.name), targets.row(finding)]];
      case 'slowZone':
        return [[shortName(finding.name), targets.zone(finding, zone) ?? targets.row(finding)]];
      case 'gpuMetrics':
      case 'snapshot':
      case 'zone':
      case 'part':
        return [];
    }
  }
}

export function linkFindings(
  report: Report,
  targets: Targets,
  ofCauses: CauseLinks | undefined,
): Pick<ReportData, 'verdict' | 'outlier' | 'causes' | 'findings'> {
  const links = new FindingLinks(report, targets, ofCauses);
  const linked = (finding: Finding): FindingData => withLinks(finding.message, links.of(finding));
  const verdict = report.findings.find(({ type }) => type === 'verdict');
  const outlier = report.findings.find(({ type }) => type === 'slowZone');
  return {
    verdict: verdict ? linked(verdict) : null,
    outlier: outlier ? linked(outlier) : null,
    causes: ofCauses?.list() ?? [],
    findings: [
      ...splitFindings(report.findings).others.map(linked),
      ...heapLines(report).map(({ heap, line }) =>
        // Two traces may have the same pid.
        withLinks(line, [
          [heap.name, targets.counter(heap.name, ({ pid }, peak) => pid === heap.pid && peak === heap.peak)],
        ]),
      ),
      ...(report.cost ? [withLinks(report.cost.message, [])] : []),
    ],
  };
}
