import { Activity, type DropReason } from '../../format/records';
import type { HostSpan, NameInfo, ThreadInfo } from '../../model/catalog';
import { isSampled, STACK_INTERVAL_NS, startsCompiling } from '../../model/host-spans';
import { stackFrom } from '../../model/stacks';
import type { SourceLocation } from '../../model/types';
import { LazyMap } from '../../util/lazy-map';
import { memoize } from '../../util/memoize';
import type { Cause, Unknown } from '../../query/gaps/causes';
import { runsProgram } from '../../query/gaps/explain-gap';
import { endedByNativeThread, type Gap } from '../../query/gaps/process-gaps';
import { Tally } from '../../stats/tally';
import { NativeFunctions } from './native-functions';

const isAsleep = (cause: Cause): boolean => cause === 'sleep' || cause === 'waiting';

/** The calls of one name, as far as they kept the GPU idle. */
export class CallEvidence {
  ns = 0;
  count = 0;
  bytes = 0;
  /** The lines of the program that made them, from the calls that have a stack. */
  readonly callers = new Tally<SourceLocation>();
  #last: HostSpan | undefined;

  add(span: HostSpan, ns: number): void {
    this.ns += ns;
    if (span !== this.#last) {
      this.count++;
      this.bytes += span.bytes ?? 0;
    }
    this.#last = span;
    const stack = stackFrom(span.process, span.stack);
    const caller = stack?.caller ?? stack?.running;
    // A short call that has a stack stands for those around it that have none.
    const weight = span.isAsync ? 1 : Math.max(1, STACK_INTERVAL_NS / (span.endNs - span.timeNs));
    if (caller) this.callers.add(caller, weight * ns);
  }
}

/** The samples of one function, as far as it kept the GPU idle. */
export class FunctionEvidence {
  ns = 0;
  /** The part of that in native code which it called itself. */
  nativeNs = 0;
  readonly lines = new Tally<number>();
  /** For a library's function, the functions of the program from which it was reached. */
  readonly callers = new Tally<SourceLocation>();
}

/** Gathers from the gaps what is needed to name the call, function or kernel behind each cause. */
export class Evidence {
  readonly unknown = new Tally<Unknown | 'native'>();
  readonly untimed = new Tally<DropReason | undefined>();
  /** By cause, and then by name. */
  readonly calls = memoize((_: Cause) => new LazyMap((_: string) => new CallEvidence()));
  readonly functions = new LazyMap((_: SourceLocation) => new FunctionEvidence());
  readonly native = new NativeFunctions();
  /** The functions that other threads ran while the submitting one slept or waited. */
  readonly duringSleep = new Tally<SourceLocation>();
  /** The time in which it did so in gaps that were ended by another thread than the gap before. */
  handedOverNs = 0;
  /** The pipelines that were created while the GPU was idle: their number, and their time by kernel. */
  pipelines = 0;
  readonly kernels = new Tally<NameInfo>();
  readonly #counted = new WeakSet<HostSpan>();
  readonly #lastSubmitters = new Map<Gap['of'], ThreadInfo>();

  add(gap: Gap): void {
    const { claims, spans } = gap;
    this.native.add(gap);
    for (const { cause, ns, span, why, reason } of claims) {
      if (cause === 'untimed') this.untimed.add(reason, ns);
      if (why) this.unknown.add(why === 'unsampled' && endedByNativeThread(gap) ? 'native' : why, ns);
      if (span && !isSampled(span)) this.calls(cause).of(span.name.text).add(span, ns);
      else if (span && cause === 'javascript') this.#addSample(span, ns);
    }
    const sleptNs = claims.reduce((sum, { cause, ns }) => sum + (isAsleep(cause) ? ns : 0), 0);
    this.#noteSubmitter(gap, sleptNs);
    for (const span of spans) {
      const overlapNs = Math.min(span.endNs, gap.endNs) - Math.max(span.timeNs, gap.startNs);
      if (sleptNs > 0 && span.thread !== gap.submit?.thread && runsProgram(span))
        this.duringSleep.add(
          stackFrom(span.process, span.stack)!.running!,
          (overlapNs * sleptNs) / (gap.endNs - gap.startNs),
        );
      if (span.activity !== Activity.Compile || !span.compiled || this.#counted.has(span)) continue;
      this.#counted.add(span);
      if (startsCompiling(span)) this.pipelines++;
      this.kernels.add(span.compiled, overlapNs);
    }
  }

  #noteSubmitter({ of, submit }: Gap, sleptNs: number): void {
    if (!submit) return;
    if ((this.#lastSubmitters.get(of) ?? submit.thread) !== submit.thread) this.handedOverNs += sleptNs;
    this.#lastSubmitters.set(of, submit.thread);
  }

  #addSample({ process, stack: innermost, line }: HostSpan, ns: number): void {
    const stack = stackFrom(process, innermost);
    const place = stack?.running ?? stack?.frames.find(({ file }) => file !== '');
    if (!stack || !place) return;
    const evidence = this.functions.of(place);
    evidence.ns += ns;
    const callees = stack.frames.slice(0, stack.frames.indexOf(place));
    if (callees[0]?.file === '' && !callees.some(({ file }) => file.startsWith('node:')))
      evidence.nativeNs += ns;
    // If the function was calling into the runtime or an addon, a sample does not say from which line.
    evidence.lines.add(place === stack.frames[0] ? (line ?? 0) : 0, ns);
    if (stack.caller && stack.caller !== place) evidence.callers.add(stack.caller, ns);
  }
}
