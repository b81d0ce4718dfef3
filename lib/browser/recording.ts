// Traces the targets that it is given, and all that they start, into one trace.
//
//   const recording = new Recording(path, settings);
//   await recording.add(session, attachment);   // before the page is loaded
//   await recording.finish();

import { appendFileSync, statSync } from 'node:fs';
import { FileForm } from '../format/file-form';
import { newChunkHeader } from '../format/framing';
import { DEFAULT_OVERHEAD, DETAILS, END_OF_RUN_BYTES, FULL_START_NS } from '../format/records';
import { endOfRunRecords } from '../format/trace-records';
import type { Detail } from '../model/types';
import type { RecorderSettings } from '../page/messages';
import { nowNs } from '../sources/v8/clock';
import { appendAndRotate, appendUntilFull } from '../sources/webgpu/queries/appenders';
import { DEFAULT_ZONES } from '../tracer/common-options';
import { messageOf } from '../util/errors';
import { pathRules } from '../util/path-rules';
import type { Place } from '../util/source-maps/position';
import { parseMessage, recordsOf } from './page-records';
import { PageSampler } from './page-sampler';
import { PageScripts } from './page-scripts';
import { Realm, type RealmSurroundings } from './realm';
import { finishingScript, recorderScript } from './recorder-script';
import { type Attachment, ignore, type Session, within } from './session';
import { Injector, type Target } from './target';

/** What pages may send: this much at once, and then this much in each second. A busy page sends 1% of the latter. */
const [BURST_BYTES, BYTES_PER_SECOND] = [64e6, 32e6];
/** The size limit of a trace, unless it is given one. */
const DEFAULT_MAX_BYTES = 2e9;
const MAX_REALMS = 10_000;
/** At the end, submitted work gets this long to finish, and a page that is busy this much longer to answer. */
const [FINISH_MS, ANSWER_MS] = [5000, 2000];

export interface RecordingSettings {
  readonly detail: Detail;
  readonly overhead: number | 'auto' | 'off';
  readonly names: boolean;
  readonly stacks: boolean;
  readonly shaders: boolean;
  readonly cpu: boolean;
  readonly hostName: boolean;
  /** In seconds. */
  readonly delay?: number | undefined;
  readonly duration?: number | undefined;
  readonly maxSize?: number | undefined;
  readonly keep?: 'oldest' | 'newest';
  /** False if the default limit is not to wait for a second to pass. */
  readonly fullStart?: boolean;
  /** How far the browser's wall clock is ahead of this machine's. */
  readonly clockSkewMs?: number;
}

function recorderSettings(settings: RecordingSettings, startNs: number): RecorderSettings {
  const { overhead, names, stacks, shaders, fullStart = true, clockSkewMs = 0 } = settings;
  const detail = DETAILS.indexOf(settings.detail);
  const limit =
    overhead === 'auto'
      ? { share: DEFAULT_OVERHEAD / 100, notBeforeNs: startNs + (fullStart ? FULL_START_NS : 0) }
      : { share: Number(overhead) / 100 };
  const isLimited = overhead !== 'off' && detail >= DETAILS.indexOf('dispatch');
  return {
    binding: `gpuTracer${startNs}`,
    wallMs: performance.timeOrigin + performance.now() + clockSkewMs,
    timeNs: nowNs(),
    cpu: settings.cpu,
    names: names && detail >= DETAILS.indexOf('barrier'),
    client: {
      detail,
      stacks,
      shaders,
      maxPendingZones: DEFAULT_ZONES,
      ...(isLimited && { overhead: limit }),
    },
  };
}

export class Recording {
  /** What the trace itself cannot say. */
  readonly warnings = new Set<string>();
  usesOlderDevice = false;
  /** It takes no more records. */
  isFull = false;

  readonly #around: RealmSurroundings;
  /** A page that is a file has this machine's paths. */
  readonly #form = new FileForm(pathRules());
  readonly #binding: string;
  readonly #injector: Injector;
  /** By their senders. */
  readonly #realms = new Map<number, Realm>();
  /** The ids of the global objects in each target that is still there. */
  readonly #contexts = new Map<Target, Set<number>>();
  readonly #sampler: PageSampler | undefined;
  /** When the messages so far are paid for. */
  #paidNs = 0;

  /** The file at `path` must exist. --delay and --duration count from now. `onTarget` is called before a new one runs. */
  constructor(
    private readonly path: string,
    private readonly settings: RecordingSettings,
    private readonly onTarget?: (target: Target) => void,
  ) {
    const { delay = 0, duration = 0, hostName, cpu } = settings;
    const startNs = nowNs();
    this.#around = {
      runId: 1 + Math.floor(Math.random() * 2 ** 32),
      times: { startNs, delayNs: Math.round(1e9 * delay), durationNs: Math.round(1e9 * duration) },
      showsHost: hostName,
      sampled: cpu,
      scripts: new PageScripts(),
    };
    const recorder = recorderSettings(settings, startNs);
    this.#binding = recorder.binding;
    if (cpu)
      this.#sampler = new PageSampler(recorder.binding, this.#around.scripts, (id) => this.#realms.get(id));
    this.#injector = new Injector(recorderScript(recorder), recorder.binding, (target) =>
      this.#watch(target),
    );
  }

  get realms(): Realm[] {
    return [...this.#realms.values()];
  }

  get hasHeard(): boolean {
    return this.#realms.size > 0;
  }

  get hasDevice(): boolean {
    return this.realms.some(({ hasDevice }) => hasDevice);
  }

  /** When work was last reported, or 0. */
  get lastWorkNs(): number {
    return this.realms.reduce((last, { lastWorkNs }) => Math.max(last, lastWorkNs), 0);
  }

  /** Resolves once the target's next document is sure to be traced. */
  add(session: Session, attachment: Omit<Attachment, 'sessionId'>): Promise<void> {
    return this.#injector.add(session, attachment);
  }

  /** Where these places of a target's scripts are in their sources. It writes nothing to the trace. */
  async placesOf(frames: Place[], target: Target, contextId: number): Promise<Place[]> {
    const asker = new Realm(0, target, contextId, this.#around, ignore);
    asker.url = (await target.session.send('Target.getTargetInfo', {}).catch(ignore))?.targetInfo.url ?? '';
    return Promise.all(frames.map((frame) => this.#around.scripts.place(frame, asker)));
  }

  /** Stops the recorders, and completes the trace. A trace that is empty stays so. */
  async finish(hasCrashed = false): Promise<void> {
    const command = { expression: finishingScript(FINISH_MS), awaitPromise: true, silent: true };
    const finishes = [...(hasCrashed ? [] : this.#contexts)].flatMap(([{ session }, ids]) =>
      [...ids].map((contextId) => session.send('Runtime.evaluate', { ...command, contextId })),
    );
    await within(FINISH_MS + ANSWER_MS, Promise.allSettled(finishes));
    await this.#sampler?.finish(this.realms);
    await Promise.all(this.realms.map((realm) => realm.end(hasCrashed)));
    const isEmpty = statSync(this.path, { throwIfNoEntry: false })?.size === 0;
    const end = Buffer.concat([newChunkHeader(), ...endOfRunRecords(this.#around.runId, nowNs())]);
    if (!isEmpty) this.#writeSafely(() => appendFileSync(this.path, end));
    this.isFull = true;
  }

  #watch(target: Target): void {
    const { session } = target;
    const ids = new Set<number>();
    this.#contexts.set(target, ids);
    void session.closed.then(() => this.#contexts.delete(target));
    session.on('Runtime.executionContextCreated', ({ context }) => ids.add(context.id));
    session.on('Runtime.executionContextDestroyed', ({ executionContextId }) =>
      ids.delete(executionContextId),
    );
    session.on('Runtime.executionContextsCleared', () => ids.clear());
    session.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => {
      if (name === this.#binding && !this.isFull) this.#receive(target, executionContextId, payload);
    });
    this.#sampler?.watch(target);
    this.onTarget?.(target);
  }

  #receive(target: Target, contextId: number, text: string): void {
    const message = parseMessage(text);
    if (!message) return;
    this.usesOlderDevice ||= message.usesOlderDevice;
    const realm =
      this.#realms.get(message.sender) ??
      (message.records && this.#addRealm(message.sender, target, contextId));
    if (!realm || realm.target !== target) return;
    realm.contextId = contextId;
    if (!this.#pays(text.length))
      return realm.stop(`it sent more than ${BYTES_PER_SECOND / 1e6} MB a second`);
    try {
      realm.take(message, recordsOf(message));
    } catch {
      realm.stop('it sent something other than records');
    }
  }

  /** Returns whether the limit on the rate allows this many more bytes. */
  #pays(bytes: number): boolean {
    const timeNs = nowNs();
    const paidNs = Math.max(this.#paidNs, timeNs) + (1e9 * bytes) / BYTES_PER_SECOND;
    if (paidNs - timeNs > (1e9 * BURST_BYTES) / BYTES_PER_SECOND) return false;
    this.#paidNs = paidNs;
    return true;
  }

  #addRealm(sender: number, target: Target, contextId: number): Realm | undefined {
    if (this.#realms.size === MAX_REALMS)
      return void this.warnings.add(`Only the first ${MAX_REALMS} documents and Workers are traced.`);
    const { maxSize = DEFAULT_MAX_BYTES, keep } = this.settings;
    const limited = keep === 'newest' ? appendAndRotate : appendUntilFull;
    const append = limited(this.path, Math.floor(maxSize) - END_OF_RUN_BYTES);
    let hasRoom = true;
    const realm = new Realm(this.#realms.size + 1, target, contextId, this.#around, (records) => {
      if (hasRoom && records.length > 0)
        hasRoom =
          this.#writeSafely(() =>
            append(
              records.map((record) => this.#form.of(record)),
              nowNs(),
            ),
          ) ?? false;
    });
    this.#realms.set(sender, realm);
    return realm;
  }

  #writeSafely<T>(write: () => T): T | undefined {
    try {
      return write();
    } catch (error) {
      this.isFull = true;
      this.warnings.add(
        `Cannot write the trace ${this.path}: ${messageOf(error)}. Make room, or choose another path.`,
      );
      return undefined;
    }
  }
}
