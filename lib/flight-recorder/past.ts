import { fieldsOf } from '../format/cursor';
import { encodeRecord, readFields } from '../format/layouts';
import { RecordType } from '../format/records';
import { LazyMap } from '../util/lazy-map';

/** These give a reader the rate and the drift of a device's clock. */
const CLOCKS_OF_DEVICE = 16;
const MAX_DEVICES = 16;

/** What a reader must still know of one writer's records that have been given up. */
export class Past {
  /** Nothing but samples of clocks has been given up, which a snapshot repeats. */
  isEmpty = true;
  hasWork = false;
  #frames = 0;
  readonly #clocks = new LazyMap<number, Uint8Array[]>(() => []);

  /** Takes the record that lies at `from`. */
  add(records: Uint8Array, from: number, to: number): void {
    const type: RecordType = records[from];
    this.isEmpty &&= type === RecordType.Clock;
    this.hasWork ||= type === RecordType.Submission;
    if (type === RecordType.Frame) this.#frames++;
    if (type !== RecordType.Segment && type !== RecordType.Clock) return;
    const record = records.slice(from, to);
    if (type === RecordType.Segment) return void (this.#frames = readFields(type, fieldsOf(record)).frames);
    const { device } = readFields(type, fieldsOf(record));
    const clocks = [...this.#clocks.of(device), record].slice(-CLOCKS_OF_DEVICE);
    // The device that was last heard of comes last.
    this.#clocks.delete(device);
    this.#clocks.set(device, clocks);
    if (this.#clocks.size > MAX_DEVICES) this.#clocks.delete(this.#clocks.keys().next().value!);
  }

  copy(): Past {
    const copy = new Past();
    [copy.isEmpty, copy.hasWork, copy.#frames] = [this.isEmpty, this.hasWork, this.#frames];
    for (const [device, clocks] of this.#clocks) copy.#clocks.set(device, clocks);
    return copy;
  }

  get segment(): Uint8Array {
    return encodeRecord(RecordType.Segment, { frames: this.#frames });
  }

  get clocks(): Uint8Array[] {
    return [...this.#clocks.values()].flat();
  }
}
