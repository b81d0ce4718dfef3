// Writes the profiles of one document or Worker into its part of the trace.

import type { Profiler, Runtime } from 'node:inspector';
import { encodeRecord } from '../format/layouts';
import { AttributeKey, MAX_NAMES, RecordType } from '../format/records';
import { warningRecord } from '../format/trace-records';
import { isInPackage } from '../model/stack-files';
import { ProfileWriter, type SampleRecorder } from '../sources/v8/profile';
import type { ProfiledRuntime } from '../sources/v8/profiled-runtime';
import { messageOf } from '../util/errors';
import { LazyMap } from '../util/lazy-map';
import { Script } from '../util/source-maps/script';
import type { PageScripts } from './page-scripts';
import type { Realm } from './realm';
import { RECORDER_URL } from './recorder-script';
import { withoutSecrets } from './urls';

/** The recorder numbers its stack frames from 1, and has fewer than this. */
const FIRST_FRAME = 2 ** 20;
const MAX_FRAMES = 2 ** 18;
/** Profiles wait while their scripts are fetched. Past this many, they are left out. */
const MAX_WAITING = 400;
/** The end of a page's work is reported a little after it, so less than this is no loss. */
const MIN_LOSS_NS = 50e6;

/** The browser's methods to which the recorder passes the page's calls on. It calls all others for its own sake. */
const WEBGPU_METHOD =
  /^(begin|clear|configure|copy|create|destroy|dispatch|draw|end|execute|finish|get(Current|Mapped|Context)|import|insert|map|onSubmitted|pop|postMessage|push|request|resolve|set(?!Timeout)|submit|unmap|write)/;

/** The names of samples are few. They are numbered downwards, and the recorder's upwards. */
function recorderFor(add: (record: Uint8Array, timeNs?: number) => void): SampleRecorder {
  let [name, frame] = [MAX_NAMES, FIRST_FRAME];
  return {
    internLabel(text) {
      add(encodeRecord(RecordType.Name, { id: --name, text, file: '', line: 0, inFunction: '' }));
      return name;
    },
    addStackFrame(caller, inFunction, file, line, column) {
      if (frame === FIRST_FRAME + MAX_FRAMES) return 0;
      const fields = { id: ++frame, caller, inFunction: withoutSecrets(inFunction), file, line, column };
      add(encodeRecord(RecordType.StackFrame, fields));
      return frame;
    },
    addHostSpan(name, activity, fromNs, toNs, _bytes, stack, line) {
      const startNs = Math.round(fromNs);
      const fields = { thread: 0, name, startNs, durationNs: Math.round(toNs) - startNs };
      const record = encodeRecord(RecordType.HostSpan, fields, [
        [AttributeKey.Activity, activity],
        [AttributeKey.Stack, stack || undefined],
        [AttributeKey.Line, line || undefined],
      ]);
      add(record, startNs);
    },
  };
}

export class RealmSamples {
  /** Those of the profile that is being written, by their ids. */
  readonly #scripts = new Map<string, Script>();
  readonly #records: Uint8Array[] = [];
  readonly #writer: ProfileWriter;
  /** Resolves once the profiles so far have been written. */
  #written: Promise<void> = Promise.resolve();
  #waiting = 0;
  /** What to add to the profiler's times to give the trace's. */
  #offsetUs = -Infinity;
  #endNs = 0;
  /** Why some samples are left out. */
  #whyLost: string | undefined;

  constructor(
    private readonly realm: Realm,
    private readonly pageScripts: PageScripts,
  ) {
    const scriptOf = ({ scriptId }: Runtime.CallFrame): Script =>
      this.#scripts.get(scriptId) ?? new Script('');
    const runtime: ProfiledRuntime = {
      scriptOf,
      // The page may have bundled gpu-tracer/web.
      isTracers: (frame) =>
        frame.url === RECORDER_URL ||
        isInPackage(scriptOf(frame).position(frame.lineNumber + 1, frame.columnNumber + 1).file),
      isOwnCall: ({ url, functionName }) =>
        url === '' ? !WEBGPU_METHOD.test(functionName) : functionName === 'asTracer',
    };
    this.#writer = new ProfileWriter(
      recorderFor((record, timeNs) => realm.wants(record, timeNs) && this.#records.push(record)),
      runtime,
    );
  }

  /** The recorder read its clock, `startNs`, just before the profile began. So the least delay gives the offset. */
  add(profile: Profiler.Profile, startNs: number): void {
    this.#offsetUs = Math.max(this.#offsetUs, startNs / 1000 - profile.startTime);
    this.#endNs = 1000 * (profile.endTime + this.#offsetUs);
    if (this.#waiting === MAX_WAITING)
      return void (this.#whyLost = 'they came faster than they could be read');
    this.#waiting++;
    // V8 gives no place to the top level of a script that is older than the profiler.
    for (const { callFrame } of profile.nodes)
      if (callFrame.url !== '' && callFrame.lineNumber < 0)
        Object.assign(callFrame, { lineNumber: 0, columnNumber: 0 });
    // The scripts are asked for at once, while the page may still be there.
    const finding = this.#findScripts(profile);
    this.#written = this.#written
      .then(async () => {
        const scripts = await finding;
        this.#scripts.clear();
        for (const [id, script] of scripts) this.#scripts.set(id, script);
        this.#writer.write(profile, this.#offsetUs);
        this.realm.write(this.#records.splice(0));
      })
      .catch((error) => void (this.#whyLost = messageOf(error)))
      .finally(() => this.#waiting--);
  }

  /** Resolves once all is written, with a warning if samples are missing. */
  async finish(): Promise<void> {
    await this.#written;
    const { kind, url, firstWorkNs, lastWorkNs } = this.realm;
    const lostNs = lastWorkNs - Math.max(this.#endNs, firstWorkNs);
    const warn = (text: string): void => this.realm.write([warningRecord(text)]);
    if (this.#whyLost) warn(`Some samples of the ${kind} ${url} are left out, because ${this.#whyLost}.`);
    else if (lostNs > MIN_LOSS_NS)
      warn(
        `The last ${Math.round(lostNs / 1e6)} ms of the ${kind} ${url} have no samples of JavaScript, because it ` +
          'ended, or stayed busy, before it could hand them over.',
      );
  }

  #findScripts({ nodes }: Profiler.Profile): Promise<(readonly [string, Script])[]> {
    const framesOf = new LazyMap((_: string): Runtime.CallFrame[] => []);
    for (const { callFrame } of nodes)
      if (callFrame.url !== '' && callFrame.url !== RECORDER_URL)
        framesOf.of(callFrame.scriptId).push(callFrame);
    return Promise.all(
      [...framesOf].map(
        async ([id, frames]) => [id, await this.pageScripts.scriptOf(frames, this.realm)] as const,
      ),
    );
  }
}
