// The counts of one process. They are those of the program's own calls where the trace has these, and otherwise those
// that its driver saw.

import { Action, Activity, DETAILS, Kind, ObjectKind } from '../../format/records';
import type { FrameMark, HostSpan, Mark, ProcessInfo, ThreadInfo } from '../../model/catalog';
import { allocates, groupLabelOf, type Use } from '../../model/uses';
import { firstIndex } from '../../util/first-index';
import { LazyMap } from '../../util/lazy-map';
import type { ZoneRow } from '../zone-row';
import { CountSheet, MAX_FRAMES } from './count-sheet';
import { DispatchCounts } from './dispatch-counts';
import { RoundTrips } from './round-trips';
import type { CountName } from './types';

const CREATED: Partial<Record<ObjectKind, CountName>> = {
  [ObjectKind.Buffer]: 'buffers',
  [ObjectKind.Texture]: 'textures',
  [ObjectKind.Pipeline]: 'pipelines',
};

export class ProcessCounts {
  /** The trace has the program's own calls. */
  hasUses = false;
  readonly #calls = new CountSheet();
  readonly #driver = new CountSheet();
  readonly #roundTrips = new LazyMap((_: ThreadInfo) => new RoundTrips());
  readonly dispatches = new DispatchCounts(this.#driver);
  /** The first marks of frames. Past them, only the totals are kept. */
  readonly #marks: FrameMark[] = [];
  #hasRenderPasses = false;
  #hasHeaps = false;

  constructor(readonly process: ProcessInfo) {}

  get wholeFrames(): number[] {
    return this.#marks.slice(0, -1).flatMap(({ frame }, i) => (this.#marks[i + 1].followsPause ? [] : frame));
  }

  addMark(mark: Mark): void {
    if (mark.type === 'hostSpan') {
      if (mark.use) this.#addUse(mark, mark.use);
      else if (mark.activity === Activity.Compile && mark.compiled)
        this.#driver.add('pipelines', 1, this.#frameAt(mark.timeNs), mark.compiled.text);
    } else if (mark.type === 'counter' && mark.counter.budget !== undefined) {
      this.#hasHeaps = true;
      this.#driver.setAlive(mark.counter, mark.value, this.#frameAt(mark.timeNs));
    } else if (mark.type === 'frame' && this.#marks.length <= MAX_FRAMES) {
      this.#marks.push(mark);
      for (const sheet of [this.#calls, this.#driver]) sheet.raisePeakOf(mark.frame);
    }
  }

  addZone(zone: ZoneRow): void {
    const { kind } = zone;
    const sheet = this.#driver;
    if (kind === Kind.Dispatch) this.dispatches.add(zone);
    else if (kind === Kind.Submit) sheet.add('submits', 1, zone.frame);
    else if (kind === Kind.Draw) sheet.add('draws', 1, zone.frame, zone.name.text);
    else if (kind === Kind.RenderPass) this.#hasRenderPasses = true;
    else if (kind === Kind.Copy && zone.direction !== 'device')
      sheet.add(zone.direction === 'upload' ? 'bytesUploaded' : 'bytesReadBack', zone.bytes, zone.frame);
  }

  /** Where a count is to be read, if it is known. `lacksZones`: the trace has lost some. */
  sheetOf(name: CountName, lacksZones: boolean): CountSheet | undefined {
    if (this.hasUses && name !== 'dispatches' && name !== 'invocations') return this.#calls;
    const { detail, devices } = this.process;
    const has = (least: (typeof DETAILS)[number]): boolean =>
      !lacksZones && DETAILS.indexOf(detail ?? 'draw') >= DETAILS.indexOf(least);
    const seesCopies = has('dispatch') && !devices.some(({ timesOnlyPasses }) => timesOnlyPasses);
    const isKnown: Record<CountName, boolean> = {
      submits: has('submit'),
      dispatches: has('dispatch'),
      draws: has('dispatch') && (!this.#hasRenderPasses || (has('draw') && seesCopies)),
      invocations: has('dispatch') && !this.dispatches.lacksSizes,
      pipelines: detail !== 'zones',
      buffers: false,
      textures: false,
      bytesUploaded: seesCopies,
      bytesReadBack: seesCopies,
      // Whether a driver is asked to wait depends on whether the work has finished by then.
      roundTrips: false,
      peakBytes: this.#hasHeaps,
    };
    return isKnown[name] ? this.#driver : undefined;
  }

  #addUse({ timeNs, thread, bytes = 0 }: HostSpan, use: Use): void {
    this.hasUses = true;
    const [sheet, frame, label] = [this.#calls, this.#frameAt(timeNs), groupLabelOf(use, bytes)];
    const { action, object, aliveBytes } = use;
    if (aliveBytes !== undefined) {
      sheet.setAlive(thread, aliveBytes, frame);
      sheet.byLabel.peakBytes.add(label, allocates(use) ? bytes : -bytes);
    }
    if (action === Action.Create && CREATED[object!]) sheet.add(CREATED[object!]!, 1, frame, label);
    else if (action === Action.Write) sheet.add('bytesUploaded', bytes, frame, label);
    else if (action === Action.Read) sheet.add('bytesReadBack', bytes, frame, label);
    else if (action === Action.Draw) sheet.add('draws', use.draws, frame, label);
    else if (action === Action.Submit) {
      sheet.add('submits', 1, frame, label);
      this.#roundTrips.of(thread).addSubmit(timeNs);
    }
    if ((action === Action.Read || action === Action.Wait) && this.#roundTrips.of(thread).addWait(timeNs))
      sheet.add('roundTrips', 1, frame, label);
  }

  /** A promise's span comes when it settles, which may be frames later. */
  #frameAt(timeNs: number): number {
    const marks = this.#marks;
    return marks[firstIndex(marks.length, (i) => marks[i].timeNs > timeNs) - 1]?.frame ?? 0;
  }
}
