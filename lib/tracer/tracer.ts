import { whyNoZones } from '../analysis/empty';
import { GpuTracerError } from '../util/errors';
import type { LiveOutputs } from '../live';
import type { Batch } from '../model/batch';
import { neverEnded } from '../decode/batch-builder';
import { DETAILS } from '../format/records';
import type { Detail, ZoneBatch } from '../model/types';
import { checkFunction, closedError } from '../util/check-arguments';
import { Delivery } from './delivery';
import { LATE, whyNoDevice } from '../sources/native/diagnose';
import { type Lease, LEASE } from './lease';
import { loadNative } from '../sources/native/load';
import { type Session, Status } from '../sources/native/addon';
import { checkWait, type Settings, type Wait } from './options';
import { openSession } from './session';
import { Slots } from '../sources/native/slots';
import type { GpuTracer, Handle, TracerStats, WaitOptions, ZoneOptions } from './types';
import { type Kept, Upkeep } from './upkeep';
import { waitError, Waits } from './waits';
import { WATCH, type Watcher } from './watch';
import { ZoneRecorder } from './zone-recorder';

const SUBSCRIBED_TICK_MS = 50;
const IDLE_TICK_MS = 1000;
/** At exit, the tracer waits this long for GPU work that is still executing. */
const EXIT_WAIT_NS = 250e6;

/**
 * An enabled tracer. It owns the native session from creation to close, and collects finished zones. Calls that record
 * zones go to its ZoneRecorder. The public methods are documented on {@link GpuTracer}.
 */
export class Tracer implements GpuTracer {
  /** Not a # field, because the package's own benchmarks time its collect() apart from the decoding. */
  private readonly session: Session;
  /** True if zones come through the Vulkan layer, and false with the option `vulkan`. */
  readonly #attached: boolean;
  readonly #recorder: ZoneRecorder;
  readonly #settings: Settings;
  readonly #delivery: Delivery;
  readonly #waits: Waits;
  readonly #kept: Kept = { poll: () => this.#delivery.pump(), exit: () => this.#exit() };
  readonly #upkeep: Upkeep;
  readonly #live: LiveOutputs | undefined;
  /** Resolves when the latest benchmark to ask for access has released it. */
  #leased: Promise<void> | undefined;
  #closing: Promise<unknown> | undefined;
  /** True once the native session has been closed, which is later than the call of close(). */
  #finished = false;

  constructor(settings: Settings) {
    const slots = new Slots();
    const { session, warning } = openSession(settings, slots);
    this.session = session;
    this.#attached = settings.vulkan === undefined;
    this.#recorder = new ZoneRecorder(session, slots, this.#attached, this.#kept.poll);
    this.#settings = settings;
    this.#delivery = new Delivery(this.session.id, this.#attached, settings.maxRetainedZones);
    this.#waits = new Waits(this.session);
    this.#upkeep = new Upkeep(this.#kept);
    this.#schedule();
    if (settings.console || settings.tracy) this.#live = this.#startLiveOutputs();

    const { addon, conflict } = loadNative();
    if (this.#attached && addon.layerActivity().late) this.#delivery.warn(LATE);
    if (warning) this.#delivery.warn(warning);
    if (conflict) {
      this.#delivery.warn(
        `Another copy of gpu-tracer came first and cannot be shared (${conflict}), so each sees only some devices. ` +
          'Install one version of it.',
      );
    }
    this.#checkDetail();
    this.#delivery.pump();
  }

  beginZone(name: string, options?: ZoneOptions): number {
    return this.#recorder.beginZone(name, options, beginZoneMethod);
  }

  endZone(zone: number, commandBuffer?: Handle): void {
    this.#recorder.endZone(zone, commandBuffer);
  }

  zone<T>(name: string, work: () => T, options?: ZoneOptions): T {
    return this.#recorder.zone(name, work, options, zoneMethod);
  }

  submit<T>(queue: Handle, commandBuffers: Handle[], submit: () => T): T {
    return this.#recorder.submit(queue, commandBuffers, submit);
  }

  discard(commandBuffer: Handle): void {
    this.#recorder.discard(commandBuffer);
  }

  frame(): void {
    this.#recorder.frame();
  }

  nativeHandle(): object {
    if (!this.#recorder.open) throw closedError();
    return this.session.port();
  }

  collect(): Batch {
    if (!this.#recorder.open) throw closedError();
    this.session.collect();
    this.#delivery.pump();
    return this.#delivery.take();
  }

  async flush(options?: WaitOptions & { signal?: AbortSignal }): Promise<Batch> {
    await this.#settle(checkWait(options, ['timeoutMs', 'signal']));
    return this.#delivery.take();
  }

  flushSync(options?: WaitOptions): Batch {
    if (!this.#recorder.open) throw closedError();
    const wait = checkWait(options);
    const status = this.#waits.waitSync(wait);
    this.#review();
    this.#live?.flushSync();
    if (status !== Status.Ok) throw waitError(status, wait);
    return this.#delivery.take();
  }

  subscribe(listener: (batch: ZoneBatch) => void): () => void {
    if (!this.#recorder.open) throw closedError();
    checkFunction('listener', listener);
    const unsubscribe = this.#delivery.subscribe(listener);
    this.#schedule();
    return () => {
      unsubscribe();
      this.#schedule();
    };
  }

  stats(): TracerStats {
    if (!this.#finished) {
      this.session.collect();
      this.#checkDetail();
      this.#delivery.pump();
    }
    const { delivered, dropped, invalid, warnings, catalog } = this.#delivery.feed.out;
    return {
      delivered,
      pending: this.#finished ? 0 : this.session.pendingZones(),
      dropped,
      invalid,
      queues: catalog.tracks.flatMap(({ queue }) => (queue ? [{ ...queue }] : [])),
      warnings: [...warnings],
    };
  }

  async close(options?: WaitOptions): Promise<Batch> {
    const wait = checkWait(options);
    if (this.#recorder.open) {
      this.#recorder.checkNotSubmitting('close()');
      this.#recorder.open = false;
      this.#closing = this.#waits.wait(wait).then((status) => this.#finish(status));
    }
    await this.#closing;
    if (this.#live) await this.#live.close();
    return this.#delivery.take();
  }

  closeSync(options?: WaitOptions): Batch {
    const wait = checkWait(options);
    if (!this.#finished) {
      this.#recorder.checkNotSubmitting('closeSync()');
      this.#recorder.open = false;
      this.#finish(this.#waits.waitSync(wait));
    }
    this.#live?.closeSync();
    return this.#delivery.take();
  }

  [Symbol.dispose](): void {
    this.closeSync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  /** @internal */
  async [LEASE](): Promise<Lease> {
    const [earlier, delivery] = [this.#leased, this.#delivery];
    let done!: () => void;
    this.#leased = new Promise((resolve) => (done = resolve));
    const setDetail = (detail: Detail): void => {
      if (this.#attached && !this.#finished) this.session.setDetail(DETAILS.indexOf(detail));
    };
    const lease: Lease = {
      attached: this.#attached,
      divert: (listener) => (delivery.diverted = listener),
      setDetail,
      flush: () => this.#settle(checkWait(undefined)),
      devices: () => delivery.feed.decoder.info.devices,
      release: () => {
        delivery.diverted = undefined;
        setDetail(this.#settings.detail);
        done();
      },
    };
    await earlier;
    await lease.flush().catch((error: unknown) => {
      done();
      throw error;
    });
    return lease;
  }

  /** @internal */
  [WATCH](watcher: Watcher): () => void {
    if (this.#recorder.watcher) {
      throw new GpuTracerError(
        'ERR_INVALID_ARGUMENT',
        'This tracer is instrumented already, and would count its time twice. Call instrument() once for each tracer.',
      );
    }
    const unsubscribe = this.subscribe((batch) => watcher.batch(batch as Batch));
    const { decoder } = this.#delivery.feed;
    this.#recorder.watcher = watcher;
    decoder.onSubmission = (submitted) => watcher.submission(submitted);
    return () => {
      if (this.#recorder.watcher !== watcher) return;
      this.#recorder.watcher = decoder.onSubmission = undefined;
      unsubscribe();
    };
  }

  /** The outputs refer to this tracer through their callback, so it is not garbage-collected while they are active. */
  #startLiveOutputs(): LiveOutputs {
    const { LiveOutputs } = require('../live') as typeof import('../live');
    return new LiveOutputs(this.session.id, this.#attached, this.#settings, (warning) => {
      this.#delivery.warn(warning);
      this.#delivery.pump();
    });
  }

  /** Does what flush() does, but leaves the zones for the caller to take. */
  async #settle(wait: Wait): Promise<void> {
    if (!this.#recorder.open) throw closedError();
    const status = await this.#waits.wait(wait);
    // closeSync() was called during the wait, and has delivered everything.
    if (this.#finished) return;
    this.#review();
    if (this.#live) await this.#live.flush();
    if (status !== Status.Ok) throw waitError(status, wait);
  }

  #schedule(): void {
    if (this.#finished) return;
    const { subscribed } = this.#delivery;
    const watched = subscribed || this.#settings.output !== undefined;
    this.#upkeep.schedule(subscribed ? SUBSCRIBED_TICK_MS : IDLE_TICK_MS, watched);
  }

  #checkDetail(): void {
    const asked = this.#settings.detail;
    const finest = DETAILS[this.session.finestDetail()];
    if (!this.#attached || finest === asked || this.#delivery.diverted) return;
    this.#delivery.warn(
      `This tracer asks for the detail "${asked}", but another in this process, or "gpu-tracer run", asks for ` +
        `"${finest}", and the finest wins. Give them the same detail.`,
    );
  }

  /**
   * Call this after a wait for the GPU. It warns of whatever is missing, and delivers the finished zones. `last` is
   * true at close and at exit.
   */
  #review(last = false): void {
    const delivery = this.#delivery;
    const { decoder, out } = delivery.feed;
    delivery.feed.read();
    for (const name of this.#recorder.unendedNames())
      delivery.warn(neverEnded(decoder.info.names[name].text));
    this.#checkDetail();
    if (decoder.info.devices.length === 0) {
      const cause = whyNoDevice() ?? whyNoZones(0, true);
      delivery.warn(cause);
      // The warning goes into the trace file too, or its reader would not learn the cause. It names the process,
      // because others may share the file.
      if (last) this.session.warnInOutput(`Process ${process.pid}: ${cause}`);
    } else if (last && out.delivered + out.dropped + out.invalid + out.warnings.length === 0) {
      delivery.warn(whyNoZones(decoder.info.submissions, this.#attached));
    }
    delivery.deliver();
  }

  #finish(status: Status): void {
    if (this.#finished) return;
    if (status === Status.Timeout) {
      this.#delivery.warn(
        'The tracer was closed while GPU work was still running. Give close() a longer timeoutMs.',
      );
    }
    this.#review(true);
    // A subscriber may have called closeSync() during that delivery.
    if (this.#finished) return;
    this.#finished = true;
    this.#upkeep.stop();
    this.#waits.stop();
    this.#recorder.releaseContext();
    this.session.close();
    const { feed } = this.#delivery;
    feed.read();
    feed.close();
    feed.decoder.finish();
    this.#delivery.pump();
  }

  /**
   * Called when the process exits. The tracer stays open, because later exit listeners may use it. The native library
   * finishes the trace file after them.
   */
  #exit(): void {
    this.#delivery.exiting = true;
    this.session.waitSync(this.session.submitted(), EXIT_WAIT_NS);
    this.#review(true);
  }
}

// The source location of a zone is the stack frame just outside one of these two methods.
const { beginZone: beginZoneMethod, zone: zoneMethod } = Tracer.prototype;
