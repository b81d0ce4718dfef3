// Gives each entry of the ranked list two links: from its message to what it is about, and from its line to what that did.

import type { Advice } from '../../analysis/advice/types';
import { processOf } from '../../analysis/finding-process';
import type { Report } from '../../analysis/report';
import { CAUSES } from '../../query/gaps/causes';
import { printable } from '../../util/text';
import { gainText, messageText, placeText } from '../first-screen/advice-cells';
import type { CauseLinks } from './cause-links';
import type { AdviceData, Target } from './data';
import type { Targets } from './targets';

/** One line may make several calls. These are the ones that each type is about. */
const CALLS: Partial<Record<Advice['type'], RegExp>> = {
  rebuilt: /^create.*(Pipeline|ShaderModule|BindGroup)/,
  leak: /^create(Buffer|Texture)/,
  repeatedUpload: /^write/,
  roundTrip: /^(mapAsync|onSubmittedWorkDone)/,
};

class AdviceLinks {
  constructor(
    private readonly report: Report,
    private readonly targets: Targets,
    private readonly ofCauses: CauseLinks | undefined,
  ) {}

  ofMessage(advice: Advice): Target | undefined {
    const { targets, ofCauses } = this;
    const { type, kernel } = advice;
    if (kernel !== undefined)
      return type === 'compile' ? ofCauses?.compilingOf(kernel) : targets.row({ name: kernel });
    const [hot] = ofCauses?.facts.functions ?? [];
    const cause = CAUSES.find((each) => each === type);
    if (cause)
      return (cause === 'javascript' && hot ? targets.samples(hot) : undefined) ?? ofCauses?.placeOf(cause);
    if (type === 'roundTrip') return this.ofPlace(advice) ?? targets.gapOf('readback');
    return this.ofPlace(advice) ?? (type === 'leak' ? this.#growingHeap(advice) : undefined);
  }

  ofPlace({ type, file, line = 0, column, label, kernel }: Advice): Target | undefined {
    if (file === undefined) return undefined;
    const [hot] = this.ofCauses?.facts.functions ?? [];
    if (type === 'javascript' && hot) return this.targets.samples(hot.caller ?? hot);
    return this.targets.madeAt({ file, line, column }, CALLS[type], label ?? kernel);
  }

  #growingHeap({ bytes }: Advice): Target | undefined {
    const growth = this.report.findings
      .filter((finding) => finding.type === 'memoryGrowth')
      .find(({ fromBytes, toBytes }) => toBytes - fromBytes === bytes);
    return growth && this.targets.counter(growth.counter, (process) => process === processOf(growth));
  }
}

export function linkAdvice(report: Report, targets: Targets, ofCauses: CauseLinks | undefined): AdviceData[] {
  const links = new AdviceLinks(report, targets, ofCauses);
  return report.advice.map((advice) => ({
    gain: gainText(advice),
    message: printable(messageText(advice)),
    remedy: printable(advice.remedy),
    place: placeText(advice),
    target: links.ofMessage(advice),
    placeTarget: links.ofPlace(advice),
  }));
}
