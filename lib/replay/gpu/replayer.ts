// The side of a replay that has the GPU. It runs in a process or a browser of its own, which can be ended if a kernel
// hangs. Its methods take and give plain data, and one call ends before the next begins.

import type { Agreement, Tolerance } from '../../analysis/agreement';
import { measureAll } from '../../bench/measure';
import { measurePeak } from '../../bench/peak';
import { checkSettings } from '../../bench/settings';
import type { DevicePeak, MeasureOptions } from '../../bench/types';
import { type Capture, dataFilesOf, type Origin } from '../../capture/format';
import { limitsOf, modelOf } from '../../capture/in-program/devices';
import type { GpuTracer } from '../../tracer/types';
import { messageOf } from '../../util/errors';
import type { Timing } from '../../analysis/limits/types';
import { checked, createPipeline, type Program } from './dispatch';
import type { Use } from './other-inputs';
import { Stage } from './stage';
import { wake } from './wake';

export interface ReplayDevice {
  readonly name: string;
  readonly isSoftware: boolean;
  readonly hasTimestamps: boolean;
}

/** The features that the program had, and those that a variant may want. Others are a browser's experiments. */
const isWanted = (feature: string, { features }: Origin): boolean =>
  features.includes(feature) || !/^(chromium|dawn)-/.test(feature);

export class Replayer {
  #files = new Map<string, Uint32Array>();
  #device!: GPUDevice;
  #isSoftware = false;
  #stage!: Stage;
  #programDevice: GPUDevice | undefined;
  #repeated!: Awaited<ReturnType<Stage['prepareTiming']>>;

  /** `tracer` must see the devices of `gpu`. */
  constructor(
    private readonly gpu: GPU,
    private readonly tracer: GpuTracer,
  ) {}

  /** The device has all that its adapter offers, because a counting copy needs one more buffer than the kernel. */
  async start(origin: Origin): Promise<ReplayDevice> {
    const adapter = await this.#adapter(origin);
    const { info, features } = adapter;
    this.#isSoftware = Boolean(info.isFallbackAdapter);
    const requiredFeatures = [...features].filter((each) => isWanted(each, origin)) as GPUFeatureName[];
    this.#device = await adapter.requestDevice({ requiredFeatures, requiredLimits: limitsOf(adapter) });
    return {
      name: modelOf(adapter),
      isSoftware: this.#isSoftware,
      hasTimestamps: features.has('timestamp-query'),
    };
  }

  /** Makes room for the files of the next capture. */
  expect(capture: Capture): void {
    this.#stage?.destroy();
    this.#files = new Map(dataFilesOf(capture).map(([name, bytes]) => [name, new Uint32Array(bytes / 4)]));
  }

  receive(name: string, offset: number, bytes: Uint8Array): void {
    new Uint8Array(this.#files.get(name)!.buffer).set(bytes, offset);
  }

  async open(capture: Capture, original: Program, uses: readonly Use[]): Promise<void> {
    this.#stage = await checked(
      this.#device,
      () => new Stage(this.#device, capture, this.#files, original, uses),
    );
  }

  async compile(program: Program): Promise<void> {
    await this.#stage.compile(program);
  }

  checkOriginal(): Promise<Agreement> {
    return this.#stage.checkOriginal();
  }

  uncheckedOutputs(): Promise<number[]> {
    return this.#stage.uncheckedOutputs();
  }

  run(program: Program, isSecond: boolean): Promise<void> {
    return this.#stage.run(program, isSecond);
  }

  check(tolerance: Tolerance): Promise<Agreement> {
    return this.#stage.check(tolerance);
  }

  async count(program: Program, isChecked: boolean): Promise<{ tally: Uint8Array; agreement?: Agreement }> {
    const { tally, agreement } = await this.#stage.count(program, isChecked);
    return { tally: new Uint8Array(tally.buffer), agreement };
  }

  async time(
    programs: readonly Program[],
    options: Pick<MeasureOptions, 'maxTimeMs' | 'minSamples'>,
  ): Promise<Timing[]> {
    const { iterations, setup } = await this.#stage.prepareTiming(programs);
    if (!this.#isSoftware) await wake(this.#device);
    const all = await measureAll(this.tracer, 'replay', iterations, checkSettings({ ...options, setup }));
    return all.map(({ samplesNs, medianNs, intervalNs }) => ({ samplesNs, medianNs, intervalNs }));
  }

  /** Does all that repeat() would do only the first time. */
  async prepareRepeats(program: Program): Promise<void> {
    this.#repeated = await this.#stage.prepareTiming([program]);
    await wake(this.#device);
    await this.repeat(1, true);
  }

  /** Restores the inputs that many times, and runs the kernel after each if it is asked to. */
  async repeat(times: number, withKernel: boolean): Promise<void> {
    const { setup, iterations } = this.#repeated;
    for (let time = 0; time < times; time++) {
      setup?.();
      if (withKernel) iterations[0]();
    }
    await this.#device.queue.onSubmittedWorkDone();
  }

  peak(): Promise<DevicePeak> {
    return measurePeak(this.tracer, this.#device);
  }

  /** Why a device with only the program's features and limits refuses this kernel, if it does. */
  async whyProgramCannotRun(program: Program): Promise<string | null> {
    const { capture } = this.#stage;
    this.#programDevice ??= await this.#deviceLike(capture.origin);
    return createPipeline(this.#programDevice, program, capture).then(() => null, messageOf);
  }

  async #deviceLike(origin: Origin): Promise<GPUDevice> {
    const adapter = await this.#adapter(origin);
    const offered = limitsOf(adapter);
    const limits = Object.entries(origin.limits).filter(
      ([name]) => name.startsWith('max') && name in offered,
    );
    return adapter.requestDevice({
      requiredFeatures: origin.features.filter((each) => adapter.features.has(each)) as GPUFeatureName[],
      requiredLimits: Object.fromEntries(
        limits.map(([name, value]) => [name, Math.min(value, offered[name])]),
      ),
    });
  }

  async #adapter({ adapterOptions }: Origin): Promise<GPUAdapter> {
    // The options may ask for an adapter that only the capture's machine has.
    const adapter = (await this.gpu.requestAdapter(adapterOptions)) ?? (await this.gpu.requestAdapter());
    if (!adapter) throw new Error('WebGPU finds no adapter. "gpu-tracer doctor" checks the drivers');
    return adapter;
  }
}

export type Method = keyof Replayer;

export function callMethod(replayer: Replayer, method: Method, args: unknown[]): Promise<unknown> {
  return new Promise((done) => done((replayer[method] as (...args: unknown[]) => unknown)(...args)));
}
