import { DropReason } from '../../format/records';
import { explainRounding } from '../../model/rounding';
import type { QueueStats } from '../../model/types';
import { Calibration, type Sample } from './calibration';
import { Estimate } from './estimate';
import { MAX_DRIFT, type Placement, RANGES } from './ticks';

/** A duration is ticks times the period, unless drift would then move a submission's end by more than this. */
const DRIFT_TOLERANCE_NS = 500;

/** Work that ran within this time of a jump of the clock may fit neither line, even if the calibration is sound. */
const AROUND_JUMP_NS = 1e9;

/** What is known of a submission's timestamps before they are converted to host time. */
export interface RawTimes {
  /** Its first timestamp, and the ticks from there to its last. */
  baseTicks: bigint;
  spanTicks: number;
  submitNs: number;
  /** When the host saw that it had finished. */
  completeNs: number;
}

/**
 * Maps one queue's ticks to host time. After place(), a timestamp `n` ticks into that submission lies at
 * `startNs + n * nsPerTick`, unless `n` is negative or above `maxTicks`, which is impossible.
 */
export type Clock = Pick<QueueClock, keyof QueueClock>;

/** The Clock of a queue whose timestamps count the GPU's own ticks. */
export class QueueClock {
  startNs = 0;
  nsPerTick = 1;
  maxTicks = 0;

  /**
   * The driver's nanoseconds for each tick. It is NaN once that is known to be wrong, and the calibration's rate is
   * used instead.
   */
  #period: number;
  #calibration: Calibration | undefined;
  /**
   * The line through the last two samples, if the later did not fit the calibration. If the next sample fits this
   * line instead, the driver's period is wrong.
   */
  #suspect: Calibration | undefined;
  #jumpedAtNs = -Infinity;
  #distrusted = false;
  readonly #estimate: Estimate;
  #endNs = -Infinity;

  constructor(
    period: number,
    private readonly validBits: number,
    private readonly stats: QueueStats,
    private readonly warn: (text: string) => void,
    /** The ticks of one submission say nothing of the next one's. */
    private readonly isUnrelated = false,
  ) {
    this.#period = Number.isFinite(period) && period > 0 ? period : NaN;
    this.#estimate = new Estimate(validBits);
  }

  addSample(sample: Sample): void {
    const current = this.#calibration;
    // Each segment of a trace repeats the latest samples.
    if (current && sample.hostNs <= current.newest.hostNs) return;
    if (sample.ticks === 0n) {
      this.#doubtCalibration('read zero');
      return;
    }
    if (!current) {
      this.#calibration = new Calibration(sample, this.#period, this.validBits);
      if (this.stats.clockErrorNs === 0) this.stats.clockErrorNs = sample.errorNs;
      this.stats.clock = 'calibrated';
    } else if (current.add(sample)) {
      this.#suspect = undefined;
    } else if (this.#suspect?.add(sample)) {
      this.#calibration = this.#suspect;
      this.#suspect = undefined;
      this.#period = NaN;
    } else {
      this.#startAgain(sample, current);
    }
  }

  /** Takes the step to which the next submission's timestamps are rounded, if they are. */
  setRounding(stepNs: number | undefined): void {
    if (stepNs === this.stats.roundingNs) return;
    if (!stepNs) return void delete this.stats.roundingNs;
    this.stats.roundingNs = stepNs;
    this.warn(explainRounding(this.stats.device, stepNs));
  }

  /** Finds a submission's start in host time, or returns why that cannot be done. */
  place(reading: RawTimes): DropReason {
    const period = this.#usablePeriod();
    if (Number.isNaN(period)) return DropReason.NoPeriod;
    const { baseTicks, submitNs, completeNs } = reading;
    if (baseTicks === 0n && reading.spanTicks === 0) return DropReason.Impossible;

    const earliestNs = Math.min(Math.max(submitNs, this.#endNs), completeNs);
    if (completeNs - earliestNs >= RANGES[this.validBits] * period) return DropReason.Wrapped;
    const slack = 5 * MAX_DRIFT + (Number.isNaN(this.#period) ? (this.#calibration?.rateError ?? 0) : 0);
    this.maxTicks = ((completeNs - submitNs) * (1 + slack)) / period + 2;
    const spanTicks = reading.spanTicks >= 0 && reading.spanTicks <= this.maxTicks ? reading.spanTicks : 0;
    // If the length is impossible, either end may be the wrong one. So the estimate must not learn from it.
    const sound = spanTicks === reading.spanTicks;
    const spanNs = spanTicks * period;

    let [start, end] = this.#calibrated(reading, spanTicks, earliestNs, sound) ?? [];
    if (!start || !end) {
      // The calibration is trusted, so it is the submission's first timestamp that is wrong.
      if (!sound && this.#calibration && !this.#distrusted) return DropReason.Impossible;
      this.stats.clock = 'estimated';
      start =
        sound && !this.isUnrelated
          ? this.#estimate.place(baseTicks, period, submitNs, completeNs - spanNs)
          : { hostNs: submitNs, errorNs: completeNs - submitNs };
      end = { hostNs: start.hostNs + spanNs, errorNs: start.errorNs + spanNs * MAX_DRIFT };
    }

    const durationNs = Math.min(
      this.#lessDrift(spanNs, end.hostNs - Math.max(start.hostNs, earliestNs), period),
      Math.max(completeNs - earliestNs, spanNs * (1 - MAX_DRIFT)),
    );
    this.startNs = Math.round(Math.max(Math.min(start.hostNs, completeNs - durationNs), earliestNs));
    this.nsPerTick = durationNs === spanNs ? period : durationNs / spanTicks;
    this.#endNs = this.startNs + Math.round(durationNs);
    // The start may have been moved up to the submit, or to the end of the work before. That adds no error.
    const driftNs = Math.abs(durationNs - (end.hostNs - start.hostNs));
    const errorNs = Math.max(start.errorNs, end.errorNs) + driftNs + period + (this.stats.roundingNs ?? 0);
    this.stats.clockErrorNs = Math.max(this.stats.clockErrorNs, Math.ceil(errorNs));
    return DropReason.None;
  }

  /** Corrects a submission's duration by ticks towards its duration on the host's clock, as far as drift explains. */
  #lessDrift(spanNs: number, onHostNs: number, period: number): number {
    const excessNs = spanNs - onHostNs;
    if (Math.abs(excessNs) <= DRIFT_TOLERANCE_NS) return spanNs;
    const drift =
      this.stats.clock === 'calibrated' ? Math.abs(this.#calibration!.rate / period - 1) : MAX_DRIFT;
    // Twice the drift, so that back-to-back submissions catch up instead of each starting later than the last.
    const limitNs = 2 * drift * spanNs;
    return spanNs - Math.max(-limitNs, Math.min(excessNs, limitNs));
  }

  #usablePeriod(): number {
    if (!Number.isNaN(this.#period)) return this.#period;
    const rate = this.#calibration?.rate ?? NaN;
    if (!Number.isNaN(rate)) {
      this.warn(`${this.stats.device} reports a wrong timestamp period, so it is measured instead.`);
    }
    return rate;
  }

  /** Both ends of a submission by calibration, if there is one and it puts them between submit and completion. */
  #calibrated(
    { baseTicks, submitNs, completeNs }: RawTimes,
    spanTicks: number,
    earliestNs: number,
    sound: boolean,
  ): [Placement, Placement] | undefined {
    const calibration = this.#calibration;
    if (calibration && !this.#distrusted) {
      const x = calibration.unwrap(baseTicks, (earliestNs + completeNs) / 2);
      const start = calibration.place(x);
      const end = calibration.place(x + spanTicks);
      const tickNs = 2 * calibration.rate;
      if (
        start.hostNs + start.errorNs + tickNs >= submitNs &&
        end.hostNs - end.errorNs - tickNs <= completeNs
      ) {
        this.stats.clock = 'calibrated';
        return [start, end];
      }
      if (!sound) return undefined;
      this.#distrusted = completeNs > this.#jumpedAtNs + AROUND_JUMP_NS;
      if (this.#distrusted) this.#doubtCalibration('disagree with the timestamps of real work');
    }
    return undefined;
  }

  /** Starts a new calibration, because a sample lies off the line: the GPU's clock restarted, or the machine slept. */
  #startAgain(sample: Sample, before: Calibration): void {
    if (this.#suspect?.newest !== sample) {
      this.#suspect = new Calibration(before.newest, NaN, this.validBits);
      this.#suspect.add(sample);
    }
    const period = Number.isNaN(this.#period) ? before.rate : this.#period;
    this.#calibration = new Calibration(sample, period, this.validBits);
    // If no second sample ever fitted the last line either, the clock has not jumped: the calibration is broken.
    if (before.samples > 1) {
      this.#jumpedAtNs = sample.hostNs;
      this.#distrusted = false;
    }
  }

  #doubtCalibration(fault: string): void {
    this.warn(
      `The calibrated timestamps of ${this.stats.device} ${fault}, so host times are estimated from submissions ` +
        'instead. Durations are not affected.',
    );
  }
}
