import { NONE_FINISHED, whyNoZones } from '../analysis/empty-trace';
import { tracingCost } from '../analysis/tracing-cost';
import { GpuTracerError } from '../util/errors';
import { VERSION } from '../util/version';
import type { LiveOutputs } from '../live';
import type { Batch } from '../query/batch';
import { neverEnded } from '../decode/batch-builder';
import { DETAILS } from '../format/records';
import type { Detail } from '../model/types';
import type { ZoneBatch } from '../query/zone-batch';
import { checkFunction, closedError } from '../util/check-arguments';
import { BatchDistributor } from './batch-distributor';
import { type BenchmarkAccess, ACQUIRE_FOR_BENCHMARK } from './benchmark-access';
import { TRACER_VERSION } from './check-tracer';
import { EXIT_WAIT_NS, type Session, Status } from '../sources/common/session';
import { FlightRecorder } from './flight-recorder';
import { joined } from '../flight-recorder/snapshot';
import { runInSlices } from '../flight-recorder/steps';
import type { TracerTriggers } from './tracer-triggers';
import type { TriggerOptionSettings } from './trigger-options';
import { checkPath, checkWaitOptions, type CommonSettings, type WaitLimits } from './common-options';
import type { TracerSource } from './source';
import type { GpuTracer, Handle, SaveOptions, TracerStats, WaitOptions, ZoneOptions } from './types';
import { type PollCallbacks, PollTimer } from './poll-timer';
import { waitError, GpuWaiter } from './gpu-waiter';
import { OBSERVE, type TracerObserver } from './observer';
import { ZoneRecorder } from './zone-recorder';

const SUBSCRIBED_POLL_MS = 50;
const IDLE_POLL_MS = 1000;

type Settings = CommonSettings & { output?: string; triggers?: TriggerOptionSettings };

/** Only a tracer with a flight recorder loads this. */
const files = () => require('./files') as typeof import('./files');

/**
 * An enabled tracer. It owns the session from creation to close, and collects finished zones. Calls that record
 * zones go to its ZoneRecorder. The public methods are documented on {@link GpuTracer}.
 */
export class Tracer implements GpuTracer {
  /** Not a # field, because the package's own benchmarks time its collect() apart from the decoding. */
  private readonly session: Session;
  readonly #source: TracerSource;
  /**
   * A field that is only declared is written once, in the constructor. V8 then knows its class, and delegating to it
   * needs no check. A # field starts out as undefined, which makes each zone a few nanoseconds slower.
   */
  declare private readonly recorder: ZoneRecorder;
  readonly #settings: Settings;
  readonly #distributor: BatchDistributor;
  readonly #waiter: GpuWaiter;
  readonly #callbacks: PollCallbacks = {
    poll: () => this.#distributor.poll(this.#source.ownTime),
    exit: () => this.#exit(),
  };
  readonly #pollTimer: PollTimer;
  readonly #live: LiveOutputs | undefined;
  readonly #flight: FlightRecorder | undefined;
  readonly #triggers: TracerTriggers | undefined;
  /** save() has seen that a device was lost, and the next flush must still say so. */
  #hasUntoldLoss = false;
  /** Resolves when the latest benchmark to ask for access has released it. */
  #accessReleased: Promise<void> | undefined;
  #closing: Promise<unknown> | undefined;
  /** True once the session has been closed, which is later than the call of close(). */
  #finished = false;

  constructor(settings: Settings, source: TracerSource) {
    this.session = source.session;
    this.#source = source;
    this.recorder = new ZoneRecorder(source, this.#callbacks.poll);
    this.#settings = settings;
    this.#distributor = new BatchDistributor(source.records, source.automatic, settings.maxRetainedZones);
    this.#waiter = new GpuWaiter(this.session);
    this.#flight =
      settings.keep &&
      new FlightRecorder(settings.keep, source, () => this.#warningsToSave(), files().fileForm());
    this.#triggers = this.#flight && this.#connect(this.#flight);
    this.#pollTimer = new PollTimer(this.#callbacks);
    this.#schedulePolling();
    // The outputs refer to this tracer through their callback, so it is not garbage-collected while they are active.
    this.#live = source.startLiveOutputs?.((warning) => {
      this.#distributor.warn(warning);
      this.#distributor.readAndDeliver();
    });
    for (const warning of source.warnings) this.#distributor.warn(warning);
    this.#checkDetail();
    this.#distributor.readAndDeliver();
  }

  beginZone(name: string, options?: ZoneOptions): number {
    return this.recorder.beginZone(name, options, beginZoneMethod);
  }

  endZone(zone: number, commandBuffer?: Handle): void {
    this.recorder.endZone(zone, commandBuffer);
  }

  zone<T>(name: string, work: () => T, options?: ZoneOptions): T {
    return this.recorder.zone(name, work, options, zoneMethod);
  }

  submit<T>(queue: Handle, commandBuffers: Handle[], submit: () => T): T {
    return this.recorder.submit(queue, commandBuffers, submit);
  }

  discard(commandBuffer: Handle): void {
    this.recorder.discard(commandBuffer);
  }

  frame(): void {
    this.recorder.frame();
  }

  nativeHandle(): object {
    if (!this.recorder.open) throw closedError();
    return this.session.nativeHandle();
  }

  collect(): Batch {
    if (!this.recorder.open) throw closedError();
    this.session.collect();
    this.#distributor.readAndDeliver();
    return this.#distributor.take();
  }

  async flush(options?: WaitOptions & { signal?: AbortSignal }): Promise<Batch> {
    await this.waitAndDeliver(checkWaitOptions(options, ['timeoutMs', 'signal']));
    return this.#distributor.take();
  }

  flushSync(options?: WaitOptions): Batch {
    if (!this.recorder.open) throw closedError();
    this.#source.checkCanBlock?.('flushSync()', '"await tracer.flush()"');
    const wait = checkWaitOptions(options);
    const status = this.#withUntoldLoss(this.#waiter.waitSync(wait));
    this.#warnAndDeliver();
    this.#live?.flushSync();
    if (status !== Status.Ok) throw waitError(status, wait);
    return this.#distributor.take();
  }

  async save(options?: SaveOptions): Promise<Uint8Array<ArrayBuffer>> {
    const wait = checkWaitOptions(options, ['timeoutMs', 'output']);
    const output = options?.output === undefined ? undefined : checkPath('output', options.output);
    const flight = this.#flight;
    if (!flight)
      throw new GpuTracerError(
        'ERR_UNSUPPORTED',
        'This tracer keeps nothing to save. Create it with { keep: true }.',
      );
    const status = this.recorder.open ? await this.#waiter.wait(wait) : await this.#closing;
    if (status === Status.Timeout) throw waitError(Status.Timeout, wait);
    this.#hasUntoldLoss ||= status === Status.DeviceLost;
    if (!this.#finished) this.#distributor.readAndDeliver();
    const pieces = await runInSlices(flight.freeze()(), flight);
    const bytes = await runInSlices(joined(pieces), flight);
    if (output) await files().writeTrace(output, bytes);
    return bytes;
  }

  subscribe(listener: (batch: ZoneBatch) => void): () => void {
    if (!this.recorder.open) throw closedError();
    checkFunction('listener', listener);
    const unsubscribe = this.#distributor.subscribe(listener);
    this.#schedulePolling();
    return () => {
      unsubscribe();
      this.#schedulePolling();
    };
  }

  stats(): TracerStats {
    if (!this.#finished) {
      this.session.collect();
      this.#checkDetail();
      this.#distributor.readAndDeliver();
    }
    const { delivered, dropped, invalid, warnings, catalog } = this.#distributor.reader.out;
    const cost = tracingCost([catalog]);
    return {
      delivered,
      pending: this.#finished ? 0 : this.session.pendingZones(),
      dropped,
      invalid,
      queues: catalog.tracks.flatMap(({ queue }) => (queue ? [{ ...queue }] : [])),
      ...(cost && { cost }),
      ...(this.#triggers && { triggers: { saved: this.#triggers.saved, skipped: this.#triggers.skipped } }),
      warnings: [...warnings],
    };
  }

  async close(options?: WaitOptions): Promise<Batch> {
    const wait = checkWaitOptions(options);
    if (this.recorder.open) {
      this.recorder.checkNotSubmitting('close()');
      this.recorder.open = false;
      this.#closing = this.#waiter.wait(wait).then((status) => this.#finish(status));
    }
    await this.#closing;
    if (this.#triggers) await this.#triggers.finish();
    if (this.#live) await this.#live.close();
    return this.#distributor.take();
  }

  closeSync(options?: WaitOptions): Batch {
    const wait = checkWaitOptions(options);
    if (!this.#finished) {
      this.#source.checkCanBlock?.('closeSync()', '"await tracer.close()", or "await using"');
      this.recorder.checkNotSubmitting('closeSync()');
      this.recorder.open = false;
      this.#finish(this.#waiter.waitSync(wait));
    }
    this.#triggers?.finishSync();
    this.#live?.closeSync();
    return this.#distributor.take();
  }

  [Symbol.dispose](): void {
    this.closeSync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  /** @internal */
  get [TRACER_VERSION](): string {
    return VERSION;
  }

  /** @internal */
  async [ACQUIRE_FOR_BENCHMARK](): Promise<BenchmarkAccess> {
    const [earlier, distributor] = [this.#accessReleased, this.#distributor];
    let done!: () => void;
    this.#accessReleased = new Promise((resolve) => (done = resolve));
    const setDetail = (detail: Detail): void => {
      if (this.#source.automatic && !this.#finished) this.session.setDetail(DETAILS.indexOf(detail));
    };
    const access: BenchmarkAccess = {
      attached: this.#source.automatic,
      divert: (listener) => (distributor.redirect = listener),
      coarsen: (coarse) => setDetail(coarse ? 'submit' : 'dispatch'),
      flush: () => this.waitAndDeliver(checkWaitOptions(undefined)),
      devices: () => distributor.reader.decoder.info.devices,
      release: () => {
        distributor.redirect = undefined;
        setDetail(this.#settings.detail);
        done();
      },
    };
    await earlier;
    await access.flush().catch((error: unknown) => {
      done();
      throw error;
    });
    return access;
  }

  /** @internal */
  [OBSERVE](observer: TracerObserver): () => void {
    if (this.recorder.observer) {
      throw new GpuTracerError(
        'ERR_INVALID_ARGUMENT',
        'This tracer is already instrumented, and a second call would count its GPU time twice. ' +
          'Call instrument() once for each tracer.',
      );
    }
    const fileOf = (zone: number): string | undefined => this.#triggers?.fileOf(zone);
    const unsubscribe = this.subscribe((batch) => observer.onBatch(batch as Batch, fileOf));
    const { decoder } = this.#distributor.reader;
    this.recorder.observer = observer;
    decoder.onSubmission = (submitted) => observer.onSubmission(submitted);
    return () => {
      if (this.recorder.observer !== observer) return;
      this.recorder.observer = decoder.onSubmission = undefined;
      unsubscribe();
    };
  }

  /** Does what flush() does, but leaves the zones for the caller to take. `last` is as in #warnAndDeliver(). */
  protected async waitAndDeliver(wait: WaitLimits, last = false): Promise<void> {
    if (!this.recorder.open) throw closedError();
    const status = this.#withUntoldLoss(await this.#waiter.wait(wait));
    // closeSync() was called during the wait, and has delivered everything.
    if (this.#finished) return;
    this.#warnAndDeliver(last);
    if (this.#live) await this.#live.flush();
    if (status !== Status.Ok) throw waitError(status, wait);
  }

  /** Has the flight recorder take in the records of each batch. Returns its triggers, if it has any. */
  #connect(flight: FlightRecorder): TracerTriggers | undefined {
    const settings = this.#settings.triggers;
    let triggers: TracerTriggers | undefined;
    try {
      const onSlowWindow = (file: string): void => this.recorder.observer?.onSlowWindow(file);
      triggers =
        settings &&
        new (files().TracerTriggers)(settings, flight, { poll: this.#callbacks.poll, onSlowWindow });
    } catch (error) {
      this.#source.close();
      throw error;
    }
    const readsZones = (triggers?.triggers.leastZoneNs ?? Infinity) < Infinity;
    if (readsZones) this.recorder.triggers = triggers;
    this.#distributor.inspector = { readsZones, inspect: (batch) => (flight.read(), triggers?.check(batch)) };
    return triggers;
  }

  #warningsToSave(): string[] {
    const hasDevice = this.#distributor.reader.decoder.info.devices.length > 0;
    return [...this.#source.warnings, ...(hasDevice ? [] : [this.#whyNoDevice()])];
  }

  #whyNoDevice(): string {
    return this.#source.whyNoDevice() ?? whyNoZones(0, true);
  }

  #withUntoldLoss(status: Status): Status {
    const isDue = this.#hasUntoldLoss && status === Status.Ok;
    this.#hasUntoldLoss &&= !isDue;
    return isDue ? Status.DeviceLost : status;
  }

  #schedulePolling(): void {
    if (this.#finished) return;
    const subscribed = this.#distributor.subscribed || this.#triggers !== undefined;
    const keepAlive = subscribed || this.#settings.output !== undefined;
    this.#pollTimer.schedule(subscribed ? SUBSCRIBED_POLL_MS : IDLE_POLL_MS, keepAlive);
  }

  #checkDetail(): void {
    const asked = this.#settings.detail;
    const finest = DETAILS[this.#source.finestDetail()];
    if (!this.#source.automatic || finest === asked || this.#distributor.redirect) return;
    this.#distributor.warn(
      `This tracer asks for the detail "${asked}", but another in this process, or "gpu-tracer run", asks for ` +
        `"${finest}", and the finest detail applies to all of them. Give them the same detail.`,
    );
  }

  /**
   * Call this after a wait for the GPU. It warns of whatever is missing, and delivers the finished zones. `last` is
   * true when the trace may end here.
   */
  #warnAndDeliver(last = false): void {
    const distributor = this.#distributor;
    const { decoder, out } = distributor.reader;
    distributor.read();
    for (const name of this.recorder.unendedNames())
      distributor.warn(neverEnded(decoder.info.names[name].text));
    this.#checkDetail();
    if (decoder.info.devices.length === 0) {
      const cause = this.#whyNoDevice();
      distributor.warn(cause);
      // The warning goes into the trace file too, or its reader would not learn the cause. It names the process,
      // because others may share the file.
      if (last) this.session.warnInOutput(`Process ${decoder.info.pid}: ${cause}`);
    } else if (last && out.delivered + out.dropped + out.invalid + out.warnings.length === 0) {
      const isPending = this.session.pendingZones() > 0;
      distributor.warn(
        isPending ? NONE_FINISHED : whyNoZones(decoder.info.submissions, this.#source.automatic),
      );
    }
    distributor.deliver();
  }

  #finish(status: Status): void {
    if (this.#finished) return;
    if (status === Status.Timeout) {
      this.#distributor.warn(
        'The tracer was closed while GPU work was still running. Give close() a longer timeoutMs.',
      );
    }
    this.#warnAndDeliver(true);
    // A subscriber may have called closeSync() during that delivery.
    if (this.#finished) return;
    this.#finished = true;
    this.#pollTimer.stop();
    this.#waiter.stop();
    this.recorder.releaseContext();
    this.#source.close();
    this.#flight?.close();
    const { reader } = this.#distributor;
    this.#distributor.read();
    reader.close();
    reader.decoder.finish();
    this.#distributor.readAndDeliver();
  }

  /**
   * Called when the process exits. The tracer stays open, because later exit listeners may use it. Its source
   * finishes the trace file after them.
   */
  #exit(): void {
    this.#distributor.exiting = true;
    this.session.waitSync(this.session.submitted(), EXIT_WAIT_NS);
    this.#warnAndDeliver(true);
    this.#triggers?.finishSync();
  }
}

// The source location of a zone is the stack frame just outside one of these two methods.
const { beginZone: beginZoneMethod, zone: zoneMethod } = Tracer.prototype;
