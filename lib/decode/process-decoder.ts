import type { Sample } from './clock/calibration';
import { HostClock } from './clock/host-clock';
import { QueueClock } from './clock/queue-clock';
import type { BatchBuilder } from './batch-builder';
import type { CounterInfo, DeviceInfo, ProcessInfo } from '../model/catalog';
import { MalformedRecord } from '../format/cursor';
import { EventReader } from '../format/events';
import {
  Activity,
  AttributeKey,
  DETAILS,
  DropReason,
  FRAME_SOURCES,
  KINDS,
  RECORD_HEADER_BYTES,
  RecordType,
  RESET_METHODS,
  SkipReason,
} from '../format/records';
import { forEachRecord } from '../format/framing';
import { decodeMetricSamples } from '../format/gpu-metrics';
import { type Fields, readFields } from '../format/layouts';
import { hostIdOf } from '../format/trace-records';
import { Attributes } from '../format/attributes';
import type { Unseen } from './decode-state';
import { defined, Definitions } from './definitions';
import { addCost, costOf, SlowdownMeter } from './submission-cost';
import { Frames } from './frames';
import { type ProcessScope, QueueDecoder } from './queue-decoder';
import type { QueueStats } from '../model/types';
import { sum } from '../util/sum';
import { useOf } from './use';
import { type DecodedQueue, Windows } from './windows';

interface Device extends DeviceInfo {
  readonly period: number;
  readonly queues: QueueDecoder[];
  /** The latest clock samples, for queues that are defined later. */
  readonly samples: Sample[];
}

function unseenOf(attributes: Attributes): Unseen | undefined {
  const reason = attributes.number(AttributeKey.UnseenWork);
  if (!reason) return undefined;
  const mostNs = attributes.number(AttributeKey.MostUnseen) ?? Infinity;
  return { reason, mostNs, stillRunningNs: attributes.number(AttributeKey.StillRunning) };
}

/**
 * Turns the records of one process into zones. Live tracers and saved traces both come through here, whichever source
 * wrote the records.
 *
 *     const decoder = new ProcessDecoder(out);
 *     decoder.record(type, bytes, from, to);   // for each record, in order
 *     out.take();                              // a batch of what is new, at any time
 *     decoder.finish();                        // when no more records will come
 */
export class ProcessDecoder implements ProcessScope {
  readonly info: ProcessInfo = {
    pid: 0,
    command: '',
    host: '',
    hostId: 0,
    wallOffsetNs: 0n,
    names: [],
    devices: [],
    stacks: new Map(),
    submissions: 0,
    detail: undefined,
    skipped: { earlyNs: Infinity, lateNs: Infinity },
    ended: false,
  };
  readonly windows: Windows;
  readonly slowdown = new SlowdownMeter();
  lastId = 0;
  onSubmission: ProcessScope['onSubmission'];
  /** The id of the `gpu-tracer run` that it was part of, and that of the run whose end it only marks. */
  run: number | undefined;
  endOfRun: number | undefined;
  /** A Worker may be stopped without notice. So it has no last record, and keeps saying how many zones are unfinished. */
  outstandingZones: number | undefined;

  readonly #devices = new Map<number, Device>();
  readonly #queues = new Map<number, QueueDecoder>();
  readonly #counters = new Map<number, CounterInfo>();
  readonly #frames = new Frames();
  readonly #cursor = new EventReader();
  readonly #attributes = new Attributes();
  readonly #definitions = new Definitions(this.info);
  #introduced = false;
  #isOneThread = false;
  /** A size limit, a duration or a snapshot cut its work off, so zones that stay open are not the program's fault. */
  #cutOff = false;

  constructor(
    readonly out: BatchBuilder,
    readonly automaticZones = true,
  ) {
    this.windows = new Windows(this.info, out);
  }

  /** Decodes whole records that came straight from a source, so that their checksums need no check. */
  records(bytes: Uint8Array): void {
    forEachRecord(bytes, (from, to) => this.record(bytes[from], bytes, from + RECORD_HEADER_BYTES, to));
  }

  /** Decodes one record. It skips a type that it does not know, which is from a later release. */
  record(type: RecordType, bytes: Uint8Array, from: number, to: number): void {
    const cursor = this.#cursor.moveTo(bytes, from, to);
    if (type === RecordType.Process) return this.#process(readFields(type, cursor));
    // When a file starts with a segment, this record comes before the process is defined.
    if (type === RecordType.Segment) return this.#frames.catchUp(readFields(type, cursor).frames);
    if (!this.#introduced) throw new MalformedRecord('a record belongs to no process');
    switch (type) {
      case RecordType.Submission:
      case RecordType.SubmissionPart:
        return this.#submission(readFields(type, cursor), type === RecordType.Submission);
      case RecordType.Name:
        return this.#definitions.addName(readFields(type, cursor), this.#readAttributes());
      case RecordType.Kernel:
        return this.#definitions.addKernel(readFields(type, cursor), this.#readAttributes());
      case RecordType.Thread:
        return this.#definitions.addThread(readFields(type, cursor), this.#readAttributes());
      case RecordType.StackFrame:
        return this.#definitions.addStackFrame(readFields(type, cursor));
      case RecordType.Device:
        return this.#device(readFields(type, cursor));
      case RecordType.Queue:
        return this.#queue(readFields(type, cursor));
      case RecordType.Clock:
        return this.#clock(readFields(type, cursor));
      case RecordType.QueueLabel:
        return this.#queueLabel(readFields(type, cursor));
      case RecordType.WindowBegin:
        return this.#windowBegin(readFields(type, cursor));
      case RecordType.WindowEnd:
        return this.#windowEnd(readFields(type, cursor));
      case RecordType.Frame:
        return this.#frame(readFields(type, cursor));
      case RecordType.HostSpan:
        return this.#hostSpan(readFields(type, cursor));
      case RecordType.CpuTime:
        return this.#cpuTime(readFields(type, cursor));
      case RecordType.Counter:
        return this.#counter(readFields(type, cursor));
      case RecordType.CounterSample:
        return this.#counterSample(readFields(type, cursor));
      case RecordType.GpuMetrics:
        return this.#gpuMetrics(readFields(type, cursor));
      case RecordType.UntimedWork:
        return this.#untimedWork(readFields(type, cursor));
      case RecordType.Skipped:
        return this.#skipped(readFields(type, cursor));
      case RecordType.Submitter:
        return this.windows.setSubmitter(readFields(type, cursor));
      case RecordType.Outstanding:
        return void (this.outstandingZones = readFields(type, cursor).zones);
      case RecordType.Warning:
        return this.#warning(readFields(type, cursor));
      case RecordType.Snapshot:
        return this.#snapshot(readFields(type, cursor));
      case RecordType.Evicted:
        this.out.evict(readFields(type, cursor).zones);
        return this.skipGap();
      case RecordType.End:
        this.info.ended = true;
        this.outstandingZones &&= 0;
        return this.finish();
    }
  }

  /** Records are missing here. What was open may have ended in them, so it cannot be timed. */
  skipGap(): void {
    this.#abandon();
  }

  /** No more records will come. */
  finish(): void {
    if (this.#cutOff) return;
    if (this.outstandingZones) this.out.drop(DropReason.Unfinished, this.outstandingZones);
    for (const name of this.#abandon()) this.out.dropUnended(this.info.names[name].text);
  }

  #abandon(): number[] {
    return [...this.windows.abandon(), ...[...this.#queues.values()].flatMap((queue) => queue.abandon())];
  }

  #sinceOrigin(timeNs: bigint): number {
    return Number(timeNs - this.out.catalog.originNs);
  }

  /** Reads the attributes that follow the fields of the current record. */
  #readAttributes(): Attributes {
    return this.#attributes.read(this.#cursor);
  }

  #process({ pid, command, host, timeNs: hostNs, wallNs }: Fields<RecordType.Process>): void {
    if (this.#introduced) return;
    this.#introduced = true;
    const named = this.#readAttributes().named();
    const number = (name: string) =>
      typeof named.get(name) === 'number' ? (named.get(name) as number) : undefined;
    [this.run, this.endOfRun, this.#isOneThread] = [
      number('run'),
      number('endOfRun'),
      number('oneThread') === 1,
    ];
    if (this.endOfRun !== undefined) return;
    const { catalog } = this.out;
    const [{ hostLabel }, hostId] = [catalog, number('hostId') ?? hostIdOf(host)];
    Object.assign(this.info, { pid, command, host, hostId, hostLabel, wallOffsetNs: wallNs - hostNs });
    this.info.wantsSamples = number('sampled') === 1;
    if (catalog.processes.push(this.info) === 1) catalog.originNs = hostNs;
  }

  #device({ id, name, driver, period, automatic }: Fields<RecordType.Device>): void {
    if (this.#devices.has(id)) return;
    const api = this.#readAttributes().text(AttributeKey.Api) ?? '';
    const has = (trait: string): boolean => this.#attributes.named().get(trait) === 1;
    const traits = {
      software: has('software'),
      compilesAtFirstRun: has('compilesAtFirstRun'),
      timesOnlyPasses: has('timesOnlyPasses'),
      timesOnlyDurations: has('timesOnlyDurations'),
      timedByDriver: has('timedByDriver'),
    };
    const uuid = this.#attributes.named().get('gpu');
    const gpu = typeof uuid === 'string' && uuid !== '' && { gpu: uuid };
    const device = { name, driver, api, ...gpu, period, automatic, ...traits, queues: [], samples: [] };
    this.#devices.set(id, device);
    if (this.info.devices.push(device) === 1) this.out.joinProcess(this.info, this.#isOneThread);
  }

  #queue({ id, device: deviceId, validBits, reset: method, name }: Fields<RecordType.Queue>): void {
    const reset = RESET_METHODS[method];
    const device = defined(this.#devices, deviceId);
    if (this.#queues.has(id)) {
      defined(this.#queues, id).track.queue!.name = name;
      return;
    }
    const stats: QueueStats = { name, device: device.name, reset, clock: 'estimated', clockErrorNs: 0 };
    const clock = device.timedByDriver
      ? new HostClock(this.out.catalog.originNs, stats)
      : new QueueClock(
          device.period,
          validBits || 64,
          stats,
          (text) => this.out.warn(text),
          device.timesOnlyDurations,
        );
    for (const sample of device.samples) clock.addSample(sample);
    const track = this.out.catalog.addTrack(this.info, stats, device);
    const attributes = this.#readAttributes();
    track.cost.timestampNs = attributes.number(AttributeKey.TimestampCost);
    track.cost.whyNoTimestampNs = attributes.text(AttributeKey.WhyNoTimestampCost);
    const queue = new QueueDecoder(track, deviceId, device.automatic, clock, this);
    this.#queues.set(id, queue);
    device.queues.push(queue);
  }

  #clock({ device: id, ticks, timeNs, errorNs }: Fields<RecordType.Clock>): void {
    const device = defined(this.#devices, id);
    const sample = { ticks, hostNs: this.#sinceOrigin(timeNs), errorNs };
    if (device.samples.push(sample) > 16) device.samples.shift();
    for (const queue of device.queues) queue.clock.addSample(sample);
  }

  #submission(fields: Fields<RecordType.Submission>, isLastRecord: boolean): void {
    const { sequence, detail, ticks } = fields;
    const queue = defined(this.#queues, fields.queue);
    const submitNs = this.#sinceOrigin(fields.submitNs);
    const completeNs = submitNs + fields.untilCompleteNs;
    const baseTicks = ticks?.base ?? 0n;
    const spanTicks = ticks?.span ?? NaN;
    const attributes = this.#attributes.read(this.#cursor, this.#cursor.blockEnd());
    const chancePpm = attributes.number(AttributeKey.Chance);
    const weight = chancePpm ? 1e6 / chancePpm : 0;
    if (isLastRecord) addCost(queue.track.cost, attributes, submitNs, completeNs);
    if (ticks) queue.clock.setRounding(attributes.number(AttributeKey.Rounding));
    const frame = this.#frames.before(sequence);
    const unseen = unseenOf(attributes);
    const cost = costOf(queue.track.cost, attributes);

    const { info } = this;
    if (isLastRecord) info.submissions++;
    if (!info.detail || DETAILS.indexOf(info.detail) < detail) info.detail = DETAILS[detail];
    queue.submission(
      { sequence, frame, detail, weight, submitNs, completeNs, baseTicks, spanTicks, unseen, cost },
      this.#cursor,
      isLastRecord,
    );
  }

  #queueLabel({ queue: id, begins, name }: Fields<RecordType.QueueLabel>): void {
    const queue = defined(this.#queues, id);
    this.#definitions.name(name);
    const pause = this.#readAttributes().named().get('pause') as number | undefined;
    if (!begins) queue.labels.end(pause);
    else if (this.automaticZones) queue.labels.begin(name, pause);
  }

  #windowBegin({ id, parentId, name, device, sequence, timeNs }: Fields<RecordType.WindowBegin>): void {
    this.#definitions.name(name);
    const hostNs = this.#sinceOrigin(timeNs);
    const isScoped = this.#readAttributes().number(AttributeKey.Async) === 1;
    this.windows.begin({ id, parentId, name, device, sequence, hostNs, isScoped, frame: this.#frames.count });
  }

  #windowEnd({ id, sequence, timeNs, lastSequences }: Fields<RecordType.WindowEnd>): void {
    const hostNs = this.#sinceOrigin(timeNs);
    const last = new Map<DecodedQueue, number>();
    for (const [queue, lastSequence] of lastSequences) last.set(defined(this.#queues, queue), lastSequence);
    const encodedWork = this.#readAttributes().number(AttributeKey.EncodedWork) === 1;
    const reason = this.#attributes.number(AttributeKey.UntimedReason) ?? DropReason.None;
    this.windows.end(id, { sequence, hostNs, last, encodedWork, reason });
  }

  #frame({ sequence, timeNs }: Fields<RecordType.Frame>): void {
    const source = FRAME_SOURCES[this.#readAttributes().number(AttributeKey.FrameSource) ?? 0] ?? 'unknown';
    this.#frames.mark(sequence);
    const frame = this.#frames.count;
    const pause = this.#attributes.named().get('followsPause') === 1 && { followsPause: true as const };
    this.out.mark({
      type: 'frame',
      process: this.info,
      timeNs: this.#sinceOrigin(timeNs),
      frame,
      source,
      ...pause,
    });
  }

  #hostSpan({ thread, name, startNs, durationNs }: Fields<RecordType.HostSpan>): void {
    const definitions = this.#definitions;
    const timeNs = this.#sinceOrigin(startNs);
    const attributes = this.#readAttributes();
    const compiled = attributes.number(AttributeKey.Name);
    const zoneId = attributes.number(AttributeKey.Owner);
    this.out.mark({
      type: 'hostSpan',
      process: this.info,
      thread: definitions.thread(thread),
      name: definitions.name(name),
      activity: attributes.number(AttributeKey.Activity) ?? Activity.Other,
      timeNs,
      endNs: timeNs + durationNs,
      isAsync: attributes.number(AttributeKey.Async) === 1,
      stack: definitions.stack(attributes.number(AttributeKey.Stack)),
      bytes: attributes.number(AttributeKey.Bytes),
      line: attributes.number(AttributeKey.Line),
      compiled: compiled === undefined ? undefined : definitions.name(compiled),
      zoneId,
      zone: zoneId === undefined ? undefined : this.windows.nameOf(zoneId),
      use: useOf(attributes, definitions),
      attributes: attributes.named(),
    });
  }

  #cpuTime({ thread, startNs, durationNs, cpuNs }: Fields<RecordType.CpuTime>): void {
    const timeNs = this.#sinceOrigin(startNs);
    this.out.mark({
      type: 'cpuTime',
      process: this.info,
      thread: this.#definitions.thread(thread),
      timeNs,
      endNs: timeNs + durationNs,
      cpuNs,
      sampled: this.#definitions.stack(this.#readAttributes().number(AttributeKey.Stack)),
    });
  }

  /** The work is always counted. It also becomes a mark if the record says what it was, where and when. */
  #untimedWork({ reason, zones: count }: Fields<RecordType.UntimedWork>): void {
    const attributes = this.#readAttributes();
    const queue = attributes.number(AttributeKey.Queue);
    // With neither zones nor a queue, it only gives a reason.
    if (count > 0 || queue === undefined) this.out.drop(reason, count);
    const kind = attributes.number(AttributeKey.Kind) ?? Infinity;
    const name = attributes.number(AttributeKey.Name);
    const time = attributes.uint64(AttributeKey.Time);
    if (queue === undefined || time === undefined) return;
    const decoder = defined(this.#queues, queue);
    const { track } = decoder;
    const timeNs = this.#sinceOrigin(time);
    const unseen = unseenOf(attributes);
    const completeNs = timeNs + (attributes.number(AttributeKey.Finished) ?? Infinity);
    if (unseen && unseen.mostNs < Infinity) decoder.markUnseen(unseen, timeNs, completeNs);
    if (kind >= KINDS.length || name === undefined) return;
    this.out.mark({ type: 'untimed', track, kind, name: this.#definitions.name(name), count, timeNs });
  }

  #counter({ id, device: deviceId, name, unit, gpu, stepNs }: Fields<RecordType.Counter>): void {
    const device = defined(this.#devices, deviceId);
    const limit = this.#readAttributes().named().get('budget');
    const budget = typeof limit === 'number' ? limit : undefined;
    const counter = { process: this.info, device, name, unit, gpu, stepNs, budget };
    if (this.#counters.has(id)) return;
    this.#counters.set(id, counter);
    this.out.catalog.counters.push(counter);
  }

  #counterSample({ counter: id, timeNs, value }: Fields<RecordType.CounterSample>): void {
    const counter = defined(this.#counters, id);
    if (Number.isFinite(value))
      this.out.mark({ type: 'counter', counter, timeNs: this.#sinceOrigin(timeNs), value });
  }

  #gpuMetrics(fields: Fields<RecordType.GpuMetrics>): void {
    const samples = decodeMetricSamples(fields, this.#sinceOrigin(fields.timeNs));
    const endNs = samples.timeNs + sum(samples.durationsNs);
    this.out.mark({ type: 'gpuMetrics', process: this.info, ...samples, endNs });
  }

  #warning({ text }: Fields<RecordType.Warning>): void {
    if (text) this.out.warn(text);
    const lost = this.#readAttributes().named().get('lost');
    if (typeof lost === 'number') (this.info.lostDevices ??= new Set()).add(lost);
  }

  #snapshot({ timeNs, cutWindows, isSettled, why }: Fields<RecordType.Snapshot>): void {
    this.#cutOff = true;
    const windows = this.windows.unfinished();
    const open = windows.find(({ endSequence }) => endSequence === Infinity);
    const inQueues = sum([...this.#queues.values()].map((queue) => queue.abandon().length));
    this.info.snapshot = {
      timeNs: this.#sinceOrigin(timeNs),
      why,
      isSettled,
      crossingZones: cutWindows + windows.length + inQueues,
      oldestOpen: open && { name: this.info.names[open.name], timeNs: open.begin.hostNs },
    };
  }

  #skipped(fields: Fields<RecordType.Skipped>): void {
    const { reason, sinceStartNs }: { reason: SkipReason; sinceStartNs: number } = fields;
    this.#cutOff ||= reason !== SkipReason.Early;
    if (reason === SkipReason.Early) this.info.skipped.earlyNs = sinceStartNs;
    else if (reason === SkipReason.Late) this.info.skipped.lateNs = sinceStartNs;
    else {
      this.out.catalog.reachedSizeLimit = true;
      this.out.warn(
        'The trace reached its size limit, and later work is left out. Raise --max-size, or add --keep newest.',
      );
    }
  }
}
