// WebGL has no submit. A submission is the work of one context until its task ends, or until the page waits for it.

import { DropReason, type Kind } from '../../format/records';
import { BARRIER, DISPATCH } from '../webgpu/details';
import { asTracer } from '../webgpu/queries/own-calls';
import type { Client } from '../webgpu/queries/source';
import { type FrameLot, Grain } from './frame-lots';
import type { Reading, Timer } from './timer';

/** Of consecutive draws that are alike, so many are timed singly, and the rest together. */
const SINGLE_IN_RUN = 16;
/** A page that never yields gets no results, so it must not take queries without end. */
const MAX_UNREAD = 16_384;

/** A draw, a clear, a blit or an upload. `layer` is the name of the label around it, or -1. */
export interface Command {
  kind: Kind;
  name: number;
  layer: number;
  stack: number;
  uploadedBytes: number;
}

/** Consecutive commands that are alike. */
export interface Run extends Readonly<Command> {
  count: number;
  /** It is there if they were timed apart from all others. */
  readonly reading: Reading | undefined;
}

/** A render pass, or some copies between two. */
export class Stretch {
  readonly runs: Run[] = [];
  readonly readings: Reading[] = [];
  count = 0;
  /** Its title is a label around it too. One that the tracer has made up must not hide a zone of the page's. */
  isLabelled = false;

  /** `title` is the name of a pass, and -1 for copies. */
  constructor(public title: number) {}
}

const areAlike = (a: Command, b: Command): boolean =>
  a.name === b.name && a.layer === b.layer && a.stack === b.stack && a.uploadedBytes === b.uploadedBytes;

export class Submission {
  readonly stretches: Stretch[] = [];
  readonly readings: Reading[] = [];
  /** How many commands it has. */
  count = 0;
  /** Why it has no times, if that is known before they are read. */
  reason: DropReason;
  /** What tracing has taken on the host since the submission before. */
  hostNs = 0;
  /** The query that runs, if the next command may join it. */
  reading: Reading | undefined;
  readonly spoilings: number;
  /** How many commands before the latest were like it. */
  #alike = 0;

  constructor(
    readonly sequence: number,
    readonly submitNs: number,
    readonly wanted: Client,
    readonly lot: FrameLot,
    readonly timer: Timer | undefined,
    reason: DropReason,
  ) {
    this.spoilings = timer?.spoilings ?? 0;
    this.reason = reason;
  }

  /** How many zones it gives, without labels. */
  get zones(): number {
    const { detail } = this.wanted;
    const passes = detail >= BARRIER ? this.stretches.filter(({ title }) => title >= 0).length : 0;
    return 1 + passes + (detail >= DISPATCH ? this.count : 0);
  }

  get isRead(): boolean {
    return this.reason !== DropReason.None || this.timer!.isLost || this.readings.at(-1)!.ns !== undefined;
  }

  beginStretch(title: number): Stretch {
    const stretch = new Stretch(title);
    this.stretches.push(stretch);
    if (this.lot.grain !== Grain.Submission) this.reading = undefined;
    this.#alike = 0;
    return stretch;
  }

  /** The short way for a command that is like the last in its stretch. Returns false if it must go through add(). */
  addAnother(stretch: Stretch): boolean {
    if (this.lot.grain === Grain.Draw || !(this.reading ?? this.reason) || this.wanted.stacks) return false;
    this.count++;
    stretch.count++;
    stretch.runs[stretch.runs.length - 1].count++;
    return true;
  }

  /** Call this before the command is issued. Returns true if its query is to end right after it. */
  add(command: Command, stretch: Stretch): boolean {
    const last = stretch.runs[stretch.runs.length - 1] as Run | undefined;
    const isAlike = last !== undefined && areAlike(last, command);
    this.count++;
    stretch.count++;
    this.#alike = isAlike ? this.#alike + 1 : 0;
    const joinsLast = this.#alike > SINGLE_IN_RUN && this.reading !== undefined;
    const isApart = this.lot.grain === Grain.Draw && !joinsLast && this.lot.takes(command);
    const isSingle = isApart && this.#alike < SINGLE_IN_RUN;
    const followsApart = last?.reading !== undefined && !joinsLast;
    if (isApart || followsApart || !this.reading) this.#beginReading(stretch);
    if (isAlike && !isApart && !followsApart) last.count++;
    else {
      const { kind, name, layer, stack, uploadedBytes } = command;
      const reading = isApart ? this.reading : undefined;
      stretch.runs.push({ kind, name, layer, stack, uploadedBytes, count: 1, reading });
    }
    return isSingle;
  }

  #beginReading(stretch: Stretch): void {
    if (!this.reason && this.timer!.unreadCount >= MAX_UNREAD) this.reason = DropReason.Limit;
    if (this.reason) return;
    this.reading = asTracer(() => this.timer!.begin());
    this.readings.push(this.reading);
    stretch.readings.push(this.reading);
  }
}
