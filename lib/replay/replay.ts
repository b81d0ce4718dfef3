// Runs kernels on a capture, in a host that is ended if one hangs, and started again for the next.
//
//   const replay = new Replay(startHost, stored);
//   const agreement = await replay.checkOriginal();
//   const [original, variant] = await replay.time([replay.original, programOf(capture, code)]);
//   await replay.close();

import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { type Agreement, type Tolerance, worstOf } from '../analysis/agreement';
import type { Timing } from '../analysis/limits/types';
import type { DevicePeak } from '../bench/types';
import type { StoredCapture } from '../capture/folder';
import { type Capture, dataFilesOf } from '../capture/format';
import { attempt } from '../util/attempt';
import { clauseOf, GpuTracerError } from '../util/errors';
import { formatDuration, printable } from '../util/text';
import { Kernel } from '../wgsl/kernel';
import type { Program } from './gpu/dispatch';
import type { Method, ReplayDevice, Replayer } from './gpu/replayer';
import { type Host, HostEnded, type StartHost } from './hosts/host';
import { programOf, usesOf } from './programs';

const PIECE_BYTES = 4 * 2 ** 20;
/** The limit for what runs no new code: starting, compiling, and the original, which has ended once in the program. */
const PATIENT_MS = 600_000;
/** New code gets this long, and this many times what the original's first check took. */
const [HANG_MS, HANG_FACTOR] = [10_000, 20];
/** If checking all the kernels took longer than this, they get fewer samples. */
const LONG_ROUND_MS = 10_000;

export class Hang extends Error {}

export interface ReplayOptions {
  /** Dawn's, to be enabled. */
  readonly toggles?: readonly string[];
  /** How long new code may run. */
  readonly timeoutMs?: number | undefined;
}

export class Replay {
  /** The captured kernel. It is undefined if the parser does not know its WGSL. */
  kernel: Kernel | undefined;
  original!: Program;
  #stored!: StoredCapture;
  #host: Host | undefined;
  #device: ReplayDevice | undefined;
  #isOpen = false;
  #originalMs = 0;
  /** How long each kernel's latest check took. */
  readonly #ranMs = new WeakMap<Program, number>();

  constructor(
    readonly startHost: StartHost,
    stored: StoredCapture,
    private readonly options: ReplayOptions = {},
  ) {
    this.use(stored);
  }

  get stored(): StoredCapture {
    return this.#stored;
  }

  get capture(): Capture {
    return this.#stored.capture;
  }

  /** Changes to another capture from the same program. */
  use(stored: StoredCapture): void {
    this.#isOpen &&= stored.folder === this.#stored.folder;
    this.#stored = stored;
    this.kernel = attempt(() => new Kernel(stored.capture));
    this.original = programOf(stored.capture, stored.capture);
  }

  /** Makes the capture ready to run. Every other method does that too, if it is needed. */
  async open(): Promise<ReplayDevice> {
    const { folder, capture } = this.#stored;
    try {
      this.#host ??= await this.startHost(this.options.toggles ?? []);
      this.#device ??= await this.#send(PATIENT_MS, 'start', capture.origin);
      if (this.#isOpen) return this.#device;
      await this.#send(PATIENT_MS, 'expect', capture);
      for (const [name] of dataFilesOf(capture)) {
        let offset = 0;
        for await (const piece of createReadStream(join(folder, name), {
          highWaterMark: PIECE_BYTES,
        }) as AsyncIterable<Buffer>)
          await this.#send(PATIENT_MS, 'receive', name, (offset += piece.length) - piece.length, piece);
      }
      await this.#send(PATIENT_MS, 'open', capture, this.original, usesOf(capture, this.kernel));
      await this.#send(PATIENT_MS, 'compile', this.original);
      this.#isOpen = true;
      return this.#device;
    } catch (error) {
      throw error instanceof GpuTracerError ? error : this.#failure(error);
    }
  }

  /** Whether the replay's outputs are the program's. */
  async checkOriginal(): Promise<Agreement> {
    await this.open();
    const agreement = await this.#timed(this.original, () => this.#call(PATIENT_MS, 'checkOriginal')).catch(
      (error: unknown) => {
        throw this.#failure(error);
      },
    );
    this.#originalMs = this.#ranMs.get(this.original)!;
    return agreement;
  }

  uncheckedOutputs(): Promise<number[]> {
    return this.#call(2 * (HANG_MS + HANG_FACTOR * this.#originalMs), 'uncheckedOutputs');
  }

  compile(program: Program): Promise<void> {
    return this.#call(PATIENT_MS, 'compile', program);
  }

  /** Checks a kernel on the captured inputs, and on a second set. It rejects with a Hang if that does not end. */
  async check(program: Program, tolerance: Tolerance): Promise<Agreement> {
    // After a restart the original runs again, which must not count against the variant.
    await this.uncheckedOutputs();
    const on = async (isSecond: boolean): Promise<Agreement> => {
      await this.#timed(program, () => this.#call(this.#limitMs(), 'run', program, isSecond));
      return this.#call(PATIENT_MS, 'check', tolerance);
    };
    const first = await on(false);
    if (first.level === 'differs') return first;
    const second = await on(true);
    return second.level === 'differs' ? { ...second, onOtherInputs: true } : worstOf([first, second]);
  }

  /** Counting is far slower than the kernel, and so gets `slowdown` times as long. */
  async count(
    program: Program,
    isChecked: boolean,
    slowdown: number,
  ): Promise<{ tally: Uint32Array; agreement?: Agreement }> {
    await this.compile(program);
    const { tally, agreement } = await this.#call(slowdown * this.#limitMs(), 'count', program, isChecked);
    return { tally: new Uint32Array(Uint8Array.from(tally).buffer), agreement };
  }

  /** Measures them in turns, each for about `eachMs`. */
  async time(programs: readonly Program[], eachMs: number, minSamples = 10): Promise<Timing[]> {
    const roundMs = programs.reduce((total, program) => total + (this.#ranMs.get(program) ?? 0), 0);
    const options = {
      maxTimeMs: eachMs * programs.length,
      minSamples: roundMs > LONG_ROUND_MS ? Math.min(minSamples, 5) : minSamples,
    };
    const limitMs =
      options.maxTimeMs +
      2 * minSamples * roundMs +
      (this.#originalMs ? programs.length * this.#limitMs() : PATIENT_MS);
    return this.#call(limitMs, 'time', programs, options);
  }

  prepareRepeats(program: Program): Promise<void> {
    return this.#call(PATIENT_MS, 'prepareRepeats', program);
  }

  repeat(times: number, withKernel: boolean): Promise<void> {
    return this.#call(PATIENT_MS, 'repeat', times, withKernel);
  }

  peak(): Promise<DevicePeak> {
    return this.#call(PATIENT_MS, 'peak');
  }

  whyProgramCannotRun(program: Program): Promise<string | null> {
    return this.#call(PATIENT_MS, 'whyProgramCannotRun', program);
  }

  async close(): Promise<void> {
    const host = this.#host;
    [this.#host, this.#device, this.#isOpen] = [undefined, undefined, false];
    await host?.close();
  }

  #limitMs(): number {
    return this.options.timeoutMs ?? HANG_MS + HANG_FACTOR * this.#originalMs;
  }

  #failure(cause: unknown): GpuTracerError {
    const { name, origin } = this.capture;
    const where = `It ran on ${printable(origin.adapter)}${origin.browser ? `, in ${printable(origin.browser)}` : ''}.`;
    const why = printable(clauseOf(cause));
    return new GpuTracerError('ERR_REPLAY', `Cannot replay ${printable(name)}: ${why}. ${where}`, { cause });
  }

  async #timed<T>(program: Program, run: () => Promise<T>): Promise<T> {
    const startMs = performance.now();
    const result = await run();
    this.#ranMs.set(program, performance.now() - startMs);
    return result;
  }

  async #call<Name extends Method>(
    limitMs: number,
    method: Name,
    ...args: Parameters<Replayer[Name]>
  ): Promise<Awaited<ReturnType<Replayer[Name]>>> {
    await this.open();
    return this.#send(limitMs, method, ...args);
  }

  async #send<Name extends Method>(
    limitMs: number,
    method: Name,
    ...args: Parameters<Replayer[Name]>
  ): Promise<Awaited<ReturnType<Replayer[Name]>>> {
    let timer: NodeJS.Timeout | undefined;
    const hang = new Promise((_, fail) => {
      timer = setTimeout(
        () => fail(new Hang(`it was stopped after ${formatDuration(1e6 * limitMs)}`)),
        Math.min(limitMs, 2 ** 31 - 1),
      );
    });
    try {
      return (await Promise.race([this.#host!.call(method, args), hang])) as Awaited<
        ReturnType<Replayer[Name]>
      >;
    } catch (error) {
      // Whatever fails while a kernel runs may have cost the device.
      if (method !== 'compile' || error instanceof Hang || error instanceof HostEnded) await this.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }
}
