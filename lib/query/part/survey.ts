// The first pass over a trace, which finds what is needed to turn a request for a part into times.

import { Activity } from '../../format/records';
import type { Batch } from '../batch';
import type { Catalog, ProcessInfo, Track } from '../../model/catalog';
import type { ErrorCode } from '../../util/errors';
import { LazyMap } from '../../util/lazy-map';
import { type Frame, FrameList, MAX_FRAMES_IN_FLIGHT } from '../frames/frame-list';
import { TraceExtent } from '../extent';
import { forEachTimedZone } from '../zone-row';
import { WarmupDetector } from './warmup';

const MAX_COMPILATIONS = 1 << 16;
/** This many frames before the latest with work are kept, for queues that finish later. */
const KEPT_FRAMES = 1024;

/** A time counts from the trace's first zone or mark. A frame has the number that its zones have in `Zone.frame`. */
export type Position = { readonly text: string } & ({ readonly timeNs: number } | { readonly frame: number });

/** How the asker spells its choices, for the messages that say what is wrong with them. */
export interface Dialect {
  readonly code: ErrorCode;
  /** As in "--skip-warmup" for "skipWarmup". */
  spell(option: string): string;
}

export interface PartRequest {
  readonly dialect: Dialect;
  readonly from?: Position;
  readonly to?: Position;
  readonly skipWarmup: boolean;
}

/** What the survey finds of one process. Its times count from the origin of its catalog. */
export class ProcessSurvey {
  readonly frames = new FrameList<Frame>((ordinal, startNs) => ({ ordinal, startNs, endNs: Infinity }));
  readonly compilationsNs: number[] = [];
  readonly queues = new LazyMap<Track, WarmupDetector>(() => new WarmupDetector(this.compilationsNs));
  readonly firstFrame = this.frames.oldest;
  /** The frames that the request names, once they are too old for `frames`. */
  readonly #namedFrames = new Map<number, Frame>();
  #lastWithWork = 0;

  constructor(
    readonly catalog: Catalog,
    readonly process: ProcessInfo,
    private readonly request: PartRequest,
  ) {}

  /** The frame of a submit. `number` is the `frame` column of its zones. */
  frameOfSubmit(timeNs: number, number: number): Frame | undefined {
    const frame = this.frames.at(timeNs);
    if (!frame) return undefined;
    this.frames.learnNumber(frame, number);
    this.#lastWithWork = Math.max(this.#lastWithWork, frame.ordinal);
    return frame;
  }

  addFrameMark(timeNs: number): void {
    const { frames, request } = this;
    frames.mark(timeNs);
    const isNamed = (position: Position | undefined, number: number): boolean =>
      position !== undefined && 'frame' in position && position.frame === number;
    while (frames.length > MAX_FRAMES_IN_FLIGHT || frames.oldest.ordinal < this.#lastWithWork - KEPT_FRAMES) {
      const frame = frames.removeOldest();
      const number = frames.numberOf(frame);
      if (isNamed(request.from, number) || isNamed(request.to, number)) this.#namedFrames.set(number, frame);
    }
  }

  /** Finds a frame that the request names. */
  frame(number: number): Frame | undefined {
    let frame: Frame | undefined = this.frames.oldest;
    while (frame && this.frames.numberOf(frame) !== number) frame = this.frames.after(frame);
    return frame ?? this.#namedFrames.get(number);
  }
}

export class Survey {
  readonly extent = new TraceExtent();
  readonly processes = new LazyMap(
    (process: ProcessInfo) => new ProcessSurvey(this.#catalog!, process, this.request),
  );
  #catalog: Catalog | undefined;

  constructor(readonly request: PartRequest) {}

  add(batch: Batch): void {
    this.#catalog = batch.catalog;
    this.extent.add(batch);
    for (const mark of batch.marks) {
      if (mark.type === 'frame') this.processes.of(mark.process).addFrameMark(mark.timeNs);
      if (mark.type !== 'hostSpan' || mark.activity !== Activity.Compile) continue;
      const { compilationsNs } = this.processes.of(mark.process);
      if (compilationsNs.length < MAX_COMPILATIONS) compilationsNs.push(mark.endNs);
    }
    forEachTimedZone(batch, (zone) => {
      const { track, submitNs } = zone;
      if (!track.queue) return;
      const survey = this.processes.of(track.process);
      const detector = survey.queues.of(track);
      if (submitNs > detector.submitNs)
        detector.beginSubmit(submitNs, survey.frameOfSubmit(submitNs, zone.frame));
      if (this.request.skipWarmup) detector.addZone(zone);
    });
  }
}
