// Ranks what to do about a trace: the waste that the rules find, and the largest causes that they do not explain.

import { Kind } from '../../format/records';
import type { Batch } from '../../query/batch';
import { zeroForEachCause } from '../../query/gaps/causes';
import type { Reading, Visitor } from '../../query/reading';
import { LaunchSites } from '../../query/sites';
import type { WorkRow } from '../../query/work';
import type { Finding } from '../findings';
import type { Facts } from '../verdict/message';
import { causeAdvice } from './causes';
import type { Advice, Rule } from './types';
import { BlockingCall } from './waste/blocking-call';
import { LateCompile } from './waste/late-compile';
import { Leak } from './waste/leak';
import { Rebuilt } from './waste/rebuilt';
import { RepeatedDraws } from './waste/repeated-draws';
import { RepeatedUpload } from './waste/repeated-upload';
import { RoundTrip } from './waste/round-trip';
import { SmallWorkgroup } from './waste/small-workgroup';
import { TinyDispatches } from './waste/tiny-dispatches';

const RULES: (new (reading: Reading) => Rule)[] = [
  Rebuilt,
  Leak,
  RepeatedUpload,
  RoundTrip,
  SmallWorkgroup,
  TinyDispatches,
  BlockingCall,
  LateCompile,
  RepeatedDraws,
];

const MAX_OF_ONE_RULE = 3;

const byGain = (a: Advice, b: Advice): number =>
  (b.gainNs ?? 0) - (a.gainNs ?? 0) || (b.bytes ?? 0) - (a.bytes ?? 0);

export class Advisor implements Visitor {
  readonly #rules: Rule[];
  readonly #ofSpans: Rule[];
  readonly #ofDispatches: Rule[];
  readonly #launches = new LaunchSites();

  constructor(private readonly reading: Reading) {
    this.#rules = RULES.map((Class) => new Class(reading));
    this.#ofSpans = this.#rules.filter((rule) => rule.addSpan);
    this.#ofDispatches = this.#rules.filter((rule) => rule.addDispatch);
  }

  beginBatch({ marks }: Batch): void {
    for (const mark of marks) {
      if (mark.type === 'frame') for (const rule of this.#rules) rule.addFrame?.(mark);
      if (mark.type !== 'hostSpan') continue;
      this.#launches.add(mark);
      for (const rule of this.#ofSpans) rule.addSpan!(mark);
    }
  }

  addZone(zone: WorkRow): void {
    if (zone.kind === Kind.Dispatch) for (const rule of this.#ofDispatches) rule.addDispatch!(zone);
  }

  /** Call it after the last batch. `facts` are those of the verdict, if there is one. */
  list(facts: Facts | undefined, findings: readonly Finding[]): Advice[] {
    const { spanNs = 0, timesNs = zeroForEachCause() } = facts ?? {};
    const context = { reading: this.reading, launches: this.#launches, findings, spanNs, timesNs };
    const waste = this.#rules.flatMap((rule) => rule.advice(context).sort(byGain).slice(0, MAX_OF_ONE_RULE));
    const all = [...waste, ...(facts ? causeAdvice(facts, waste, context) : [])];
    for (const advice of all) advice.gainNs = Math.round(advice.gainNs ?? 0) || undefined;
    return all.sort(byGain);
  }
}
