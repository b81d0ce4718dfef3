// What a tracer asks of its source, whether that is native code or TypeScript.

/** The longest delay that setTimeout accepts. It treats a longer one as 1 ms. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** At exit, the tracer waits this long for GPU work that is still executing. */
export const EXIT_WAIT_NS = 250e6;

/** Mirrors api::Status. */
export const enum Status {
  Ok,
  UnknownZone,
  UnknownCommandBuffer,
  UnknownQueue,
  BufferInFlight,
  Timeout,
  Cancelled,
  DeviceLost,
  NoLoader,
  BadDevice,
  BadFamily,
  Output,
  OutputInUse,
  Closed,
}

/** native/session/addon_api.h says what each method does. */
export interface Session {
  readonly id: number;
  /** These two take their arguments from the slots, and leave their results there. */
  readonly beginZone: () => void;
  readonly endZone: () => void;
  internName(text: string, file: string, line: number, inFunction: string): number;
  setDetail(detail: number): void;
  beginWindow(name: number, parent: number, isScoped: boolean): number;
  setSubmitter(submitter: number): void;
  noteEncodedWork(window: number): void;
  /** Two numbers for each open zone: its id and its name. */
  openZones(): Float64Array;
  /** It takes the queue from the slots. */
  beforeSubmit(commandBuffers: BigUint64Array, count: number): Status;
  afterSubmit(submitted: boolean): void;
  discard(commandBuffer: bigint): void;
  frame(): void;
  warnInOutput(text: string): void;
  nativeHandle(): object;
  collect(): void;
  pendingZones(): number;
  submitted(): number;
  waitSync(submitted: number, timeoutNs: number): Status;
  /** Only one wait may be pending at a time. */
  wait(submitted: number, timeoutNs: number): Promise<Status>;
  cancelWait(): void;
  close(): void;
}

/** One reader of a session's records. It gets all that are published after it was made. */
export interface RecordReader {
  /** Takes the whole records that are waiting. They are valid until the next call. */
  read(): Uint8Array;
  close(): void;
}
