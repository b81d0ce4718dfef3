// Captures dispatches of one kernel in a program that knows nothing of it.
//
//   const capturer = new Capturer({ name: 'matmul' }, sink);
//   capturer.watch(navigator.gpu);   // before the program requests an adapter
//   capturer.finishNow();            // if the thread is about to end

import { withoutShaderUrls } from '../../libraries/babylon';
import type { Labelled } from '../../sources/webgpu/api';
import { after, intercept, oncePerClass } from '../../sources/webgpu/intercept';
import { watchPipelinesOf } from '../../sources/webgpu/pipelines';
import { host } from '../../sources/webgpu/queries/host';
import { inProgramCalls, isIterable } from '../../sources/webgpu/queries/own-calls';
import { attempt } from '../../util/attempt';
import { messageOf } from '../../util/errors';
import { createSideTable } from '../../util/side-table';
import { sum } from '../../util/sum';
import { toTriple, volumeOf } from '../../wgsl/kernel';
import { CAPTURE_VERSION } from '../format';
import type { CaptureRequest, CaptureSink, ShapeCount } from '../messages';
import { type BoundResources, boundResourcesOf, copyableBytesOf } from './bound-resources';
import { Chooser, type WantedKernel } from './chooser';
import { watchDevicesOf, type WatchedDevice } from './devices';
import { objects, watchObjectsOf } from './objects';
import { beginWatchedPass, type WatchedPass } from './passes';
import { type Readback, Readbacks } from './readbacks';
import { Snapshot } from './snapshot';

const SURVEY_MS = 100;

interface Recording {
  readonly from: WatchedDevice;
  readonly readbacks: Readback[];
}

function immediatesOf({ state }: WatchedPass): number[] {
  const bytes: number[] = [];
  for (const [offset, range] of state.immediates?.values() ?? [])
    range.forEach((byte, at) => (bytes[offset + at] = byte));
  return Array.from(bytes, (byte = 0) => byte);
}

export class Capturer {
  /** The file from which the program loaded Dawn. */
  dawn: string | undefined;
  readonly #chooser: Chooser;
  readonly #devices = createSideTable<WatchedDevice>();
  /** By the encoder, and then by its command buffer. */
  readonly #recordings = createSideTable<Recording>();
  readonly #failures: ShapeCount[] = [];
  readonly #readbacks = new Readbacks((error) => {
    if (error) this.#failures[0] = { count: 0, refusal: `it could not be stored: ${messageOf(error)}` };
    this.#sendSurvey();
  });
  #hasDevice = false;
  #isSurveyDue = false;

  constructor(
    request: CaptureRequest,
    private readonly sink: CaptureSink,
  ) {
    this.#chooser = new Chooser(request);
  }

  /** `dawnFlags` are those that the `webgpu` package made this object with. */
  watch(gpu: object, dawnFlags: readonly string[] = []): void {
    watchDevicesOf(gpu, dawnFlags, (watched) => {
      const { device } = watched;
      this.#devices.set(device, watched);
      this.#devices.set(device.queue, watched);
      watchPipelinesOf(device);
      watchObjectsOf(device);
      this.#wrapDeviceClassOf(device);
      this.#wrapQueueClassOf(device.queue);
      this.#hasDevice = true;
      this.#sendSurvey();
    });
  }

  finishNow(): void {
    this.#readbacks.finishNow();
    if (this.#hasDevice) this.#sendSurvey();
  }

  readonly #wrapDeviceClassOf = oncePerClass((prototype) =>
    intercept(prototype, inProgramCalls(this.#devices), {
      createCommandEncoder: after((from, _, encoder) => {
        this.#wrapEncoderClassOf(encoder);
        this.#recordings.set(encoder, { from, readbacks: [] });
      }),
      createRenderPipeline: after((_, __, pipeline) => this.#chooser.see(pipeline as Labelled, false)),
      createRenderPipelineAsync: (_, { original, self, args }) =>
        (original.apply(self, args) as Promise<Labelled>).then(
          (pipeline) => (this.#chooser.see(pipeline, false), pipeline),
        ),
      destroy: (_, { original, self }) => this.#readbacks.after(self, () => original.call(self)),
    }),
  );

  readonly #wrapEncoderClassOf = oncePerClass((prototype) =>
    intercept(prototype, inProgramCalls(this.#recordings), {
      beginComputePass: (recording, { original, self, args }) =>
        beginWatchedPass(self as GPUCommandEncoder, original, args, (...dispatch) =>
          this.#dispatch(recording, ...dispatch),
        ),
      finish: after((recording, _, commands) => this.#recordings.set(commands, recording)),
    }),
  );

  readonly #wrapQueueClassOf = oncePerClass((prototype) =>
    intercept(prototype, inProgramCalls(this.#devices), {
      submit: (_, { original, self, args }) => {
        if (!isIterable(args[0])) return original.apply(self, args);
        const all = [...args[0]];
        const result = original.call(self, all);
        for (const readback of all.flatMap(
          (commands) => this.#recordings.get(commands)?.readbacks.splice(0) ?? [],
        ))
          this.#readbacks.start(readback);
        if (!this.#isSurveyDue) host.backgroundTimeout(() => this.#sendSurvey(), SURVEY_MS);
        this.#isSurveyDue = true;
        return result;
      },
    }),
  );

  #sendSurvey(): void {
    const { kernels, shapes, dispatches } = this.#chooser;
    this.#isSurveyDue = false;
    attempt(() =>
      this.sink.setSurvey({
        kernels: [...kernels.values()],
        shapes: [...shapes.values(), ...this.#failures],
        dispatches,
        pending: this.#readbacks.count,
        dawn: this.dawn,
      }),
    );
  }

  /** `args` are a buffer and an offset if the dispatch is indirect. */
  #dispatch(recording: Recording, pass: WatchedPass, args: unknown[], run: () => void): void {
    const { pipeline } = pass.state;
    const kernel = pipeline && this.#chooser.see(pipeline as Labelled, true);
    if (!kernel || !this.#chooser.count()) return run();
    const isIndirect = objects.kinds.get(args[0]) === 'buffer';
    const counts = toTriple(isIndirect ? [1] : args.map((count = 1) => Math.trunc(Number(count))));
    const chosen =
      volumeOf(counts) > 0 && this.#choose(recording, pass, kernel, isIndirect ? 'indirect' : counts.join());
    if (!chosen) return run();

    const { from } = recording;
    const snapshot = new Snapshot(from.device, pass.encoder, chosen.sources);
    const { name, identity, wgsl, functions } = kernel;
    const known = {
      version: CAPTURE_VERSION,
      name,
      identity,
      wgsl: withoutShaderUrls(wgsl),
      entryPoint: functions[0],
      constants: objects.pipelines.get(pipeline)?.constants ?? {},
      immediates: immediatesOf(pass),
      bindings: chosen.bindings,
      origin: from.origin,
      dispatch: { number: this.#chooser.dispatches, alike: 1, all: 1 },
    };
    pass.pause(() => {
      snapshot.copy('before');
      if (isIndirect) snapshot.copyCounts(args[0] as GPUBuffer, Number(args[1]));
    });
    run();
    pass.pause(() => snapshot.copy('after'));
    const deliver = (): void => {
      const workgroups = snapshot.readCounts() ?? counts;
      if (volumeOf(workgroups) === 0) return;
      const resources = snapshot.read((file, bytes) => this.sink.appendFile(file, bytes));
      this.sink.addCapture(chosen.shape, { ...known, workgroups, resources });
    };
    recording.readbacks.push({ from, snapshot, deliver });
  }

  #choose(
    { from }: Recording,
    pass: WatchedPass,
    { identity }: WantedKernel,
    counts: string,
  ): (BoundResources & { shape: number }) | undefined {
    try {
      if (!pass.canPause) throw new Error('its pass cannot be divided');
      const bound = boundResourcesOf(pass.state);
      const sizes = bound.sources.map(({ resource }) => copyableBytesOf(resource, from.origin));
      const shape = this.#chooser.choose(`${identity} ${counts} ${sizes.join()}`, sum(sizes));
      return shape === undefined ? undefined : { ...bound, shape };
    } catch (error) {
      return void this.#chooser.choose(`${identity} ${messageOf(error)}`, 0, messageOf(error));
    }
  }
}
