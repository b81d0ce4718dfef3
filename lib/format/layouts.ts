// The fixed fields of each type of record, in their order. docs/reference/trace-format.md says what they mean.
//
//   const record = encodeRecord(RecordType.Frame, { sequence, timeNs }, [[AttributeKey.FrameSource, 1]]);
//   const { sequence, timeNs } = readFields(RecordType.Frame, cursor);   // the cursor is then at the attributes

import { type AttributeList, writeAttributes } from './attributes';
import type { Cursor, TickRange } from './cursor';
import { FieldWriter } from './field-writer';
import { withHeader } from './framing';
import { DETAILS, MAX_NAMES, RecordType, RESET_METHODS } from './records';

/** How each kind of field is written, by the name of the method that reads it. */
const WRITERS = {
  unsigned: (to, value: number) => to.unsigned(value),
  below: (to, value: number) => to.unsigned(value),
  flag: (to, value: boolean) => to.byte(Number(value)),
  float64: (to, value: number) => to.float64(value),
  uint64: (to, value: bigint | number) => to.uint64(value),
  text: (to, value: string) => to.text(value),
  pairs: (to, list: [number, number][]) =>
    list.reduce((_, [first, second]) => to.unsigned(first).unsigned(second), to.unsigned(list.length)),
  numbers: (to, list: readonly number[]) =>
    list.reduce((_, each) => to.unsigned(each), to.unsigned(list.length)),
  tickRange: (to, ticks?: TickRange) =>
    ticks ? to.byte(1).uint64(ticks.base).signed(ticks.span) : to.byte(0),
} satisfies Record<string, FieldWrite>;

type FieldWrite = (to: FieldWriter, value: never) => unknown;
type FieldSource = Pick<Cursor, keyof typeof WRITERS>;

/** Its attributes have a length before them, because events follow. */
const SUBMISSION = (from: FieldSource) => ({
  queue: from.unsigned(),
  sequence: from.unsigned(),
  detail: from.below(DETAILS.length),
  submitNs: from.uint64(),
  untilCompleteNs: from.unsigned(),
  ticks: from.tickRange(),
});

// prettier-ignore
const LAYOUTS = {
  [RecordType.Process]: (from) =>
    ({ pid: from.unsigned(), command: from.text(), host: from.text(), timeNs: from.uint64(),
       wallNs: from.uint64() }),
  [RecordType.Device]: (from) =>
    ({ id: from.unsigned(), name: from.text(), driver: from.text(), period: from.float64(),
       automatic: from.flag() }),
  [RecordType.Queue]: (from) =>
    ({ id: from.unsigned(), device: from.unsigned(), validBits: from.below(65),
       reset: from.below(RESET_METHODS.length), name: from.text() }),
  [RecordType.Name]: (from) =>
    ({ id: from.below(MAX_NAMES), text: from.text(), file: from.text(), line: from.unsigned(),
       inFunction: from.text() }),
  [RecordType.Clock]: (from) =>
    ({ device: from.unsigned(), ticks: from.uint64(), timeNs: from.uint64(), errorNs: from.unsigned() }),
  [RecordType.Submission]: SUBMISSION,
  [RecordType.QueueLabel]: (from) => ({ queue: from.unsigned(), begins: from.flag(), name: from.unsigned() }),
  [RecordType.WindowBegin]: (from) =>
    ({ id: from.unsigned(), parentId: from.unsigned(), name: from.unsigned(), device: from.unsigned(),
       sequence: from.unsigned(), timeNs: from.uint64() }),
  [RecordType.WindowEnd]: (from) =>
    ({ id: from.unsigned(), sequence: from.unsigned(), timeNs: from.uint64(), lastSequences: from.pairs() }),
  [RecordType.Frame]: (from) => ({ sequence: from.unsigned(), timeNs: from.uint64() }),
  [RecordType.Warning]: (from) => ({ text: from.text() }),
  [RecordType.Evicted]: (from) => ({ zones: from.unsigned() }),
  [RecordType.End]: (from) => ({ timeNs: from.uint64() }),
  [RecordType.Counter]: (from) =>
    ({ id: from.unsigned(), device: from.unsigned(), name: from.text(), unit: from.text(),
       gpu: from.text(), stepNs: from.unsigned() }),
  [RecordType.CounterSample]: (from) =>
    ({ counter: from.unsigned(), timeNs: from.uint64(), value: from.float64() }),
  [RecordType.Segment]: (from) => ({ frames: from.unsigned() }),
  [RecordType.UntimedWork]: (from) => ({ reason: from.unsigned(), zones: from.unsigned() }),
  [RecordType.Skipped]: (from) => ({ reason: from.unsigned(), sinceStartNs: from.unsigned() }),
  [RecordType.SubmissionPart]: SUBMISSION,
  [RecordType.Kernel]: (from) => ({ id: from.unsigned(), identity: from.text() }),
  [RecordType.Thread]: (from) => ({ id: from.unsigned(), name: from.text() }),
  [RecordType.StackFrame]: (from) =>
    ({ id: from.below(2 ** 32), caller: from.unsigned(), inFunction: from.text(), file: from.text(),
       line: from.unsigned(), column: from.unsigned() }),
  [RecordType.HostSpan]: (from) =>
    ({ thread: from.unsigned(), name: from.unsigned(), startNs: from.uint64(), durationNs: from.unsigned() }),
  [RecordType.Submitter]: (from) => ({ sequence: from.unsigned(), submitter: from.unsigned() }),
  [RecordType.Outstanding]: (from) => ({ zones: from.unsigned() }),
  [RecordType.CpuTime]: (from) =>
    ({ thread: from.unsigned(), startNs: from.uint64(), durationNs: from.unsigned(), cpuNs: from.unsigned() }),
  [RecordType.GpuMetrics]: (from) =>
    ({ gpu: from.text(), gpus: from.unsigned(), device: from.text(), intervalNs: from.unsigned(),
       lost: from.unsigned(), cpuNs: from.unsigned(), peakGbPerSecond: from.float64(), timeNs: from.uint64(),
       metrics: from.text(), numbers: from.numbers() }),
  [RecordType.Snapshot]: (from) =>
    ({ timeNs: from.uint64(), cutWindows: from.unsigned(), isSettled: from.flag(), why: from.text() }),
} satisfies Record<RecordType, (from: FieldSource) => object>;

export type Fields<Type extends RecordType> = ReturnType<(typeof LAYOUTS)[Type]>;

/** A writer may give a time as a number. */
type Given<Read> = { [Name in keyof Read]: Read[Name] extends bigint ? bigint | number : Read[Name] };

export function readFields<Type extends RecordType>(type: Type, from: Cursor): Fields<Type> {
  return LAYOUTS[type](from) as Fields<Type>;
}

/** A layout that reads from this gets each field's writer in place of its value. So one layout serves both ways. */
const SOURCE_OF_WRITERS = Object.fromEntries(
  Object.entries(WRITERS).map(([kind, write]) => [kind, () => write]),
);
const writersByType: [name: string, write: FieldWrite][][] = [];

const [out, block] = [new FieldWriter(), new FieldWriter()];

/** A whole record. `rest` is put at its end as it is: a submission's events, or attributes that are encoded already. */
export function encodeRecord<Type extends RecordType>(
  type: Type,
  fields: Given<Fields<Type>>,
  attributes: AttributeList = [],
  rest?: Uint8Array | FieldWriter,
): Uint8Array {
  writersByType[type] ??= Object.entries(LAYOUTS[type](SOURCE_OF_WRITERS as never));
  // The header takes the place of this number.
  out.clear().uint64(0);
  for (const [name, write] of writersByType[type]) write(out, (fields as Record<string, never>)[name]);
  if (LAYOUTS[type] === SUBMISSION) out.block(writeAttributes(block.clear(), attributes));
  else writeAttributes(out, attributes);
  return withHeader(type, (rest ? out.bytes(rest) : out).copied());
}
