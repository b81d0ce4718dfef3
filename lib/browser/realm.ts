// The part of the trace that one document or Worker writes. In the trace, each is a process.

import { hostname } from 'node:os';
import { encodeRecord, type Fields } from '../format/layouts';
import { DropReason, RecordType } from '../format/records';
import { type RunTimes, TimeRange } from '../format/time-range';
import { endRecord, processRecord, warningRecord } from '../format/trace-records';
import { HOLD_MS, type Message } from '../page/messages';
import { nowNs } from '../sources/v8/clock';
import { formatCounted } from '../util/text';
import { type PageRecord, publicForm } from './page-records';
import type { PageScripts } from './page-scripts';
import type { Target } from './target';
import { withoutSecrets } from './urls';

const MAX_WARNINGS = 32;

/** What the realms of a run share. */
export interface RealmSurroundings {
  readonly runId: number;
  readonly times: RunTimes;
  readonly showsHost: boolean;
  readonly sampled: boolean;
  readonly scripts: PageScripts;
}

export class Realm {
  /** As the page gives it, without secrets. */
  url = '';
  hasDevice = false;
  /** When it first and last reported work. */
  firstWorkNs = 0;
  lastWorkNs = 0;
  /** How many marks of frames it has sent, and when it sent the last. */
  frames = 0;
  lastFrameNs = 0;
  readonly #range: TimeRange;
  /** Resolves once all the records so far have been written. */
  #written: Promise<void> = Promise.resolve();
  #lastTimeNs: number | undefined;
  #pendingZones = 0;
  #holdsBack = false;
  #warnings = 0;
  #isStopped = false;

  /** `append` puts records into the trace. `contextId` is that of its global object, in the target's session. */
  constructor(
    readonly pid: number,
    readonly target: Target,
    public contextId: number,
    private readonly around: RealmSurroundings,
    private readonly append: (records: Uint8Array[]) => void,
  ) {
    this.#range = new TimeRange(around.times, (record) => this.write([record]));
  }

  get kind(): string {
    return this.target.type === 'worker' ? 'Worker' : 'page';
  }

  take(message: Message, records: readonly PageRecord[]): void {
    if (this.#isStopped) return;
    this.#pendingZones = message.pendingZones;
    this.#holdsBack = message.holdsBack;
    const forms = records.flatMap((record) => (this.#admits(record) ? [this.#formOf(record)] : []));
    this.write(forms);
  }

  /** Adds records after all that have come so far. */
  write(records: readonly (Uint8Array | Promise<Uint8Array>)[]): void {
    this.#written = this.#written.then(async () => {
      const ready: Uint8Array[] = [];
      for (const record of records) ready.push(record instanceof Promise ? await record : record);
      this.append(ready);
    });
  }

  /** Whether a record that was made in Node may be written. A definition has no time. */
  wants(record: Uint8Array, timeNs?: number): boolean {
    return !this.#isStopped && this.#range.admits(record, timeNs);
  }

  /** Takes nothing more from the page, and says why in the trace. */
  stop(why: string): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#holdsBack = false;
    if (this.url)
      this.write([warningRecord(`The rest of the ${this.kind} ${this.url} is left out, because ${why}.`)]);
  }

  /** Counts what it had not sent, and marks the end of its part unless a crash has cut that short. */
  async end(hasCrashed: boolean): Promise<void> {
    const zones = this.#range.isOver ? 0 : this.#pendingZones;
    const lost = [
      ...(zones > 0 && !this.#isStopped ? [`${formatCounted(zones, 'zone')} had not been read`] : []),
      ...(this.#holdsBack && !this.#range.isOver
        ? [`the work of its last ${HOLD_MS} ms may be missing`]
        : []),
    ];
    const last = [
      ...(zones > 0 ? [encodeRecord(RecordType.UntimedWork, { reason: DropReason.Unfinished, zones })] : []),
      ...(lost.length > 0
        ? [warningRecord(`When the ${this.kind} ${this.url} ended, ${lost.join(', and ')}.`)]
        : []),
      ...(hasCrashed ? [] : [endRecord(nowNs())]),
    ];
    this.#isStopped = true;
    if (this.url) this.write(last);
    await this.#written;
  }

  #admits({ type, bytes, fields, timeNs }: PageRecord): boolean {
    if (type === RecordType.Process) {
      if (this.url) return false;
      this.url = withoutSecrets(fields.command as string) || 'page';
    }
    if (!this.url || (type === RecordType.Warning && ++this.#warnings > MAX_WARNINGS)) return false;
    this.hasDevice ||= type === RecordType.Device;
    if (type === RecordType.Submission || type === RecordType.UntimedWork) this.lastWorkNs = nowNs();
    if (type === RecordType.Frame) [this.frames, this.lastFrameNs] = [this.frames + 1, nowNs()];
    this.firstWorkNs ||= this.lastWorkNs;
    // These two do not say when they happened.
    const follows = type === RecordType.UntimedWork || type === RecordType.Submitter;
    this.#lastTimeNs = timeNs ?? this.#lastTimeNs;
    return this.#range.admits(bytes, follows ? this.#lastTimeNs : timeNs);
  }

  #formOf(record: PageRecord): Uint8Array | Promise<Uint8Array> {
    const { runId, showsHost, sampled, scripts } = this.around;
    if (record.type === RecordType.Process) {
      const facts = { pid: this.pid, command: this.url, host: hostname(), showsHost, sampled };
      return processRecord(facts, nowNs(), [
        ['oneThread', 1],
        ['run', runId],
      ]);
    }
    if (record.type !== RecordType.StackFrame) return publicForm(record);
    const { file, line, column, inFunction } = record.fields as Fields<RecordType.StackFrame>;
    return scripts
      .place({ file, line, column, function: inFunction }, this)
      .then(({ function: name, ...position }) => publicForm(record, { ...position, inFunction: name }));
  }
}
