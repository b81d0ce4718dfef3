import type { EventReader } from '../format/events';
import { DropReason } from '../format/records';
import type { Track, UnseenWork } from '../model/catalog';
import { SEVERAL_WINDOWS } from '../model/columns';
import type { Clock } from './clock/queue-clock';
import type { Decoding, SubmissionHeader, Unseen, ZoneScope } from './decode-state';
import { OpenZone } from './open-zone';
import { QueueLabels } from './queue-labels';
import type { QueueWindows } from './queue-windows';
import type { SlowdownMeter } from './submission-cost';
import { type SubmissionTimes, untimedReasonOf } from './submission-total';
import type { DecodedQueue, Windows } from './windows';
import { ZonePairer } from './zone-pairer';

/** A submission that has just been decoded. */
export interface Submitted {
  track: Track;
  submitNs: number;
  /** Its duration. If it has no timestamps of its own, this is the time of its zones. */
  busyNs: number;
  /** They say whose it is, until the next is decoded. */
  windows: QueueWindows;
}

/** A submission that has been started, with what is needed to finish it. */
interface Started extends Decoding {
  /** It overlaps the submission before it, and does not both start and end after that. */
  readonly isOutOfOrder: boolean;
  readonly timestampsBeforeNs: number;
}

/** What the queues of one process share. */
export interface ProcessScope extends ZoneScope {
  readonly windows: Windows;
  readonly slowdown: SlowdownMeter;
  readonly onSubmission: ((submitted: Submitted) => void) | undefined;
}

/** Places one queue's submissions in time, and in the windows and labels around them. Their events go to a ZonePairer. */
export class QueueDecoder implements DecodedQueue {
  sequence = -1;
  readonly labels: QueueLabels;

  readonly #pairer: ZonePairer;
  #decoding: Started | undefined;
  #idleNs = 0;
  #lastStartNs = NaN;
  #lastEndNs = NaN;
  #unseenEndNs = -Infinity;

  constructor(
    readonly track: Track,
    readonly device: number,
    readonly automatic: boolean,
    readonly clock: Clock,
    private readonly scope: ProcessScope,
  ) {
    this.labels = new QueueLabels(track, scope);
    this.#pairer = new ZonePairer(track, scope);
  }

  /** Decodes one record of a submission. */
  submission(header: SubmissionHeader, events: EventReader, isLastRecord: boolean): void {
    if (this.#decoding && this.#decoding.header.sequence !== header.sequence) this.#finish(this.#decoding);
    const decoding = (this.#decoding ??= this.#start(header));
    this.#pairer.read(decoding, events);
    if (isLastRecord) this.#finish(decoding);
  }

  /** Notes work without a time that runs after all that has been decoded, and is over by `completeNs`. Some of it may instead come before the timed work that began at `timedStartNs`. */
  markUnseen(
    { reason, mostNs, stillRunningNs = 0 }: Unseen,
    submitNs: number,
    completeNs: number,
    hostNs = 0,
    timedNs?: UnseenWork['timedNs'],
    timedStartNs?: number,
  ): void {
    const fromNs = Math.max(submitNs, this.#unseenEndNs, this.#lastEndNs || -Infinity);
    const outlastsBound = submitNs + stillRunningNs > fromNs + mostNs;
    const endNs = (this.#unseenEndNs = outlastsBound ? completeNs : Math.min(completeNs, fromNs + mostNs));
    this.scope.out.mark({
      type: 'unseen',
      track: this.track,
      reason,
      timeNs: submitNs,
      startNs: outlastsBound
        ? submitNs
        : Math.min(endNs, Math.max(submitNs, (timedStartNs ?? fromNs) - mostNs)),
      endNs,
      mostNs,
      hostNs,
      timedNs,
    });
  }

  /** Forgets every open zone, because records are missing or no more will come. Returns their names. */
  abandon(): number[] {
    this.labels.abandon();
    return this.#pairer.abandon();
  }

  #start(header: SubmissionHeader): Started {
    const { scope, clock } = this;
    const { sequence, frame, submitNs } = header;
    const clockFailure = Number.isNaN(header.spanTicks) ? DropReason.Unfinished : clock.place(header);
    // Work may start while the work before it still runs. The time that they share counts for the earlier alone.
    const endNs = clock.startNs + header.spanTicks * clock.nsPerTick;
    const overlaps = !clockFailure && clock.startNs < this.#lastEndNs && endNs > this.#lastStartNs;
    const startNs = overlaps && clock.startNs >= this.#lastStartNs ? this.#lastEndNs : clock.startNs;
    const follows = clock.startNs >= this.#lastStartNs && endNs >= this.#lastEndNs;
    // On other devices, only rounding makes work seem to overlap.
    const isOutOfOrder = overlaps && !follows && this.track.device?.timedByDriver === true;
    if (!clockFailure) this.#lastStartNs = clock.startNs;
    if (!clockFailure && startNs > this.#lastEndNs) this.#idleNs += startNs - this.#lastEndNs;
    this.#pairer.state.start(header, clock, startNs);

    const work = {
      sequence,
      frame,
      submitNs,
      startNs,
      endNs: startNs,
      outsideZonesNs: 0,
      timestampNs: 0,
      reason: DropReason.Unfinished,
    };
    scope.windows.enter(this, work);
    this.sequence = sequence;
    const windows = scope.windows.of(this);
    const outer = this.labels.open.at(-1) ?? windows.sole;
    const submit = new OpenZone();
    submit.enclosing = outer ? outer.name + 1 : windows.ownership.innermost.size > 1 ? SEVERAL_WINDOWS : 0;
    submit.zoneId = windows.sole?.id ?? 0;
    submit.rootId = outer?.id ?? 0;
    submit.depth = outer ? outer.depth + 1 : 0;
    if (header.detail > 0 && scope.automaticZones) submit.id = scope.lastId += 2;
    return {
      header,
      clockFailure,
      idleNs: this.#idleNs,
      queueLabel: this.labels.open.at(0)?.name,
      windows,
      submit,
      work,
      isOutOfOrder,
      timestampsBeforeNs: this.#pairer.state.timestampsNs,
      submitBegun: false,
    };
  }

  #finish({ header, clockFailure, submit, work, isOutOfOrder, timestampsBeforeNs }: Started): void {
    const { scope } = this;
    this.#decoding = undefined;
    // It may even have ended before the work that it overlaps.
    if (work.endNs >= this.clock.startNs) work.endNs = Math.max(work.endNs, work.startNs);
    if (!clockFailure) {
      this.#lastEndNs = this.#pairer.state.reachedNs;
      this.track.cost.busyNs += this.#lastEndNs - work.startNs;
      scope.slowdown.add(this.track.cost, header.cost, work.startNs, this.#lastEndNs);
    }
    this.#unseenEndNs = Math.min(this.#unseenEndNs, header.completeNs);
    const lost = header.detail > 0 && untimedReasonOf(work);
    if (lost) {
      const timedNs = clockFailure ? undefined : ([work.startNs, this.#lastEndNs] as const);
      this.markUnseen(
        { reason: lost, mostNs: Infinity },
        header.submitNs,
        header.completeNs,
        header.cost.hostNs,
        timedNs,
      );
    } else if (header.unseen) {
      const { unseen, submitNs, completeNs, cost } = header;
      this.markUnseen(
        unseen,
        submitNs,
        completeNs,
        cost.hostNs,
        undefined,
        clockFailure ? submitNs : work.startNs,
      );
    }
    work.timestampNs = this.#pairer.state.timestampsNs - timestampsBeforeNs;
    scope.onSubmission?.(this.#describe(work));
    if (isOutOfOrder) work.reason ||= DropReason.OutOfOrder;
    if (submit.id) work.outsideZonesNs = 0;
    for (let i = this.labels.open.length - 1; i >= 0; i--) {
      this.labels.open[i].total.add(work);
      work.outsideZonesNs = 0;
    }
    scope.windows.addSubmission(this, work);
  }

  #describe({ submitNs, startNs, endNs, outsideZonesNs, reason }: SubmissionTimes): Submitted {
    const busyNs = reason ? this.#pairer.state.reachedNs - startNs - outsideZonesNs : endNs - startNs;
    const windows = this.scope.windows.of(this);
    return { track: this.track, submitNs, busyNs: busyNs > 0 ? busyNs : 0, windows };
  }
}
