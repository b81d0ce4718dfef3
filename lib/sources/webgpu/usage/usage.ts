// Says what each of the program's calls did with which object. That goes into the call's host span, and reports make
// their counts and find waste from it. Each method takes a call that has not thrown.

import { Action, Activity, ObjectKind } from '../../../format/records';
import type { HostSpanRecorder } from '../../../model/host-spans';
import type { Callee } from '../../../util/capture-stack';
import { memoize } from '../../../util/memoize';
import { Random } from '../../../util/random';
import { createSideTable } from '../../../util/side-table';
import { type Labelled, OWN_LABEL } from '../api';
import { kernelOf, nameOf } from '../pipelines';
import { StackTable } from '../stacks';
import { tracingTime } from '../tracing-time';
import { contentOfBindGroup, contentOfModule, contentOfPipeline } from './descriptor-contents';
import { drawsOf } from './draw-counts';
import { mix } from './object-ids';
import { ObjectLabels } from './object-labels';
import { SiteSampler } from './site-sampler';
import { UploadContents } from './upload-contents';
import { UseFields } from './use-fields';
import { Waits } from './waits';

/** Being told that an object was collected has a cost, so of smaller ones only those with a stack are watched. */
const WATCHED_BYTES = 64 * 1024;
/** A program may build a bind group for each dispatch. Past this many, each has only this chance of a span. */
const CERTAIN_BIND_GROUPS = 2048;
const BIND_GROUP_CHANCE = 1 / 16;

interface Memory {
  bytes: number;
  isDestroyed: boolean;
}

/** A buffer or a texture. It does not refer to the object itself, which could then never be collected. */
interface Resource extends Memory {
  readonly object: ObjectKind;
  readonly label: number | undefined;
  readonly site: number | undefined;
  readonly device: Memory;
  /** The tracer will be told when it is collected. */
  isWatched?: true;
}

const labelIn = (descriptor: unknown): unknown => (descriptor as Partial<Labelled> | undefined)?.label;

export class Usage {
  readonly stacks: StackTable;
  /** The buffers that were mapped at their creation, and are not yet unmapped. */
  readonly firstMappings = createSideTable<true>();
  /** Gives what a render pass is called, if that may be other than its label. */
  readonly passTitles = createSideTable<() => string>();
  readonly waits = new Waits();
  readonly #resources = createSideTable<Resource>();
  readonly #devices = createSideTable<Memory>();
  readonly #launched = createSideTable<true>();
  readonly #collected = new FinalizationRegistry<Resource>((resource) => this.#noteCollected(resource));
  readonly #labels: ObjectLabels;
  readonly #sites: SiteSampler;
  readonly #uploads = new UploadContents();
  readonly #random = new Random();
  #aliveBytes = 0;
  #bindGroups = 0;

  constructor(private readonly recorder: HostSpanRecorder) {
    this.stacks = new StackTable(recorder, false);
    this.#sites = new SiteSampler(this.stacks);
    this.#labels = new ObjectLabels((text) => recorder.internLabel(text));
  }

  create(
    object: ObjectKind,
    device: object,
    made: Labelled,
    bytes: number,
    callee: Callee,
  ): UseFields | undefined {
    const { label } = made;
    if (label === OWN_LABEL) return undefined;
    const use = this.#use(Action.Create, object, this.#labels.nameOf(label), callee, bytes);
    if (!this.#devices.get(device)) this.#devices.set(device, { bytes: 0, isDestroyed: false });
    const memory = this.#devices.get(device)!;
    const resource: Resource = {
      object,
      label: use.label,
      site: use.site,
      bytes,
      isDestroyed: false,
      device: memory,
    };
    this.#resources.set(made, resource);
    this.#watch(made, resource);
    use.aliveBytes = this.#changeAlive(memory, bytes);
    return use;
  }

  /** For an object that gets its storage after its creation. To a reader it then leaves one size, and joins another. */
  resize(resized: object, bytes: number): void {
    const resource = this.#resources.get(resized);
    if (!resource || resource.isDestroyed || resource.bytes === bytes) return;
    const { object, label, site, device } = resource;
    const nowNs = this.recorder.startHostSpan();
    const note = (action: Action, text: string, sign: number): void => {
      const aliveBytes = this.#changeAlive(device, sign * resource.bytes);
      this.addMoment(
        text,
        nowNs,
        resource.bytes,
        Object.assign(new UseFields(action, object, label, site), { aliveBytes }),
      );
    };
    note(Action.Release, 'old storage', -1);
    resource.bytes = bytes;
    note(Action.Reserve, 'new storage', 1);
    this.#watch(resized, resource);
  }

  /** Undefined unless it is a buffer or a texture of the program's that has not been destroyed. */
  bytesOf(object: unknown): number | undefined {
    const resource = this.#resources.get(object);
    return resource && !resource.isDestroyed ? resource.bytes : undefined;
  }

  /** Its site is where the object was created. */
  destroy(destroyed: object): UseFields {
    const resource = this.#resources.get(destroyed)!;
    resource.isDestroyed = true;
    const { object, label, site, device, bytes } = resource;
    const use = new UseFields(Action.Destroy, object, label, site);
    use.aliveBytes = this.#changeAlive(device, -bytes);
    return use;
  }

  destroyDevice(device: object): void {
    const memory = this.#devices.get(device);
    if (!memory) return;
    const aliveBytes = this.#changeAlive(memory, -memory.bytes);
    memory.isDestroyed = true;
    const nowNs = this.recorder.startHostSpan();
    if (nowNs > 0)
      this.addMoment(
        'device destroyed',
        nowNs,
        0,
        Object.assign(new UseFields(Action.Destroy), { aliveBytes }),
      );
  }

  buildModule(device: object, descriptor: unknown, module: object, callee: Callee): UseFields | undefined {
    const content = contentOfModule(device, descriptor, module);
    return this.build(ObjectKind.Module, labelIn(descriptor), content, callee);
  }

  buildPipeline(descriptor: unknown, callee: Callee): UseFields | undefined {
    return this.build(ObjectKind.Pipeline, labelIn(descriptor), contentOfPipeline(descriptor), callee);
  }

  /** Call it before each bind group is built. */
  skipsBindGroup(): boolean {
    return ++this.#bindGroups > CERTAIN_BIND_GROUPS && this.#random.fraction() >= BIND_GROUP_CHANCE;
  }

  buildBindGroup(descriptor: unknown, callee: Callee): UseFields | undefined {
    const use = this.build(ObjectKind.BindGroup, labelIn(descriptor), contentOfBindGroup(descriptor), callee);
    if (use && this.#bindGroups > CERTAIN_BIND_GROUPS) use.chance = BIND_GROUP_CHANCE;
    return use;
  }

  /** A write or a read of a buffer or a texture. The tracer's own have no use. */
  access(action: Action, target: unknown, callee: Callee): UseFields | undefined {
    const resource = this.#resources.get(target);
    if (resource) return this.#use(action, resource.object, resource.label, callee, resource.bytes);
    const { label } = target as Labelled;
    return label === OWN_LABEL ? undefined : this.#use(action, undefined, this.#labels.nameOf(label), callee);
  }

  upload(
    target: unknown,
    source: unknown,
    offset: number,
    bytes: number,
    callee: Callee,
    place = 0,
  ): UseFields | undefined {
    const use = this.access(Action.Write, target, callee);
    const resource = this.#resources.get(target);
    return use && resource
      ? Object.assign(use, this.#uploads.describe(resource, source, offset, bytes, place))
      : use;
  }

  /** It gets no stack. No advice is about the submits alone, and they may be very many. */
  submit(): UseFields {
    this.waits.submits++;
    const use = new UseFields(Action.Submit);
    use.resumes = this.waits.isResuming;
    return use;
  }

  waitForQueue(callee: Callee): UseFields {
    return this.#use(Action.Wait, undefined, undefined, callee);
  }

  /** A use of no one object. */
  labelled(action: Action, label: string, callee: Callee): UseFields {
    return this.#use(action, undefined, this.#labels.nameOf(label), callee);
  }

  endRenderPass(pass: Labelled, callee: Callee): UseFields {
    const use = this.labelled(Action.Draw, this.passTitles.get(pass)?.() || pass.label, callee);
    use.draws = drawsOf(pass);
    return use;
  }

  hasLaunched(pipeline: object): boolean {
    return this.#launched.get(pipeline) === true;
  }

  /** Notes the line of a pipeline's first dispatch. */
  noteLaunch(pipeline: Labelled, callee: Callee): void {
    this.#launched.set(pipeline, true);
    const [startMs, kernel] = [tracingTime.nowMs(), kernelOf(pipeline)];
    const nowNs = this.recorder.startHostSpan();
    if (!kernel || nowNs === 0) return;
    const label = this.#labels.nameOf(nameOf(kernel, pipeline.label));
    const use = this.#use(Action.Launch, ObjectKind.Pipeline, label, callee);
    if (use.site) this.addMoment('first dispatch', nowNs, 0, use);
    tracingTime.addSince(startMs);
  }

  #watch(object: object, resource: Resource): void {
    if (resource.isWatched || !(resource.site || resource.bytes >= WATCHED_BYTES)) return;
    resource.isWatched = true;
    this.#collected.register(object, resource);
  }

  #noteCollected({ object, label, site, bytes, isDestroyed, device }: Resource): void {
    const nowNs = isDestroyed || device.isDestroyed ? 0 : this.recorder.startHostSpan();
    if (nowNs === 0) return;
    this.addMoment(
      'collected without destroy()',
      nowNs,
      bytes,
      new UseFields(Action.Collect, object, label, site),
    );
  }

  /** A span without a duration. */
  addMoment(text: string, nowNs: number, bytes: number, use: UseFields): void {
    const name = this.recorder.internLabel(text);
    this.recorder.addHostSpan(name, Activity.Other, nowNs, nowNs, bytes, 0, 0, false, 0, 0, use.encode());
  }

  build(
    object: ObjectKind,
    label: unknown,
    content: number | undefined,
    callee: Callee,
  ): UseFields | undefined {
    if (label === OWN_LABEL) return undefined;
    const use = this.#use(Action.Create, object, this.#labels.nameOf(label), callee);
    use.content = content;
    return use;
  }

  /** Objects without a label are told apart by their `bytes`. */
  #use(
    action: Action,
    object: ObjectKind | undefined,
    label: number | undefined,
    callee: Callee,
    bytes = 0,
  ): UseFields {
    const sort = mix(mix(16 * action + (object ?? 0), label ?? 0), label ? 0 : bytes) >> 2;
    return new UseFields(action, object, label, this.#sites.sample(sort, callee));
  }

  #changeAlive(device: Memory, bytes: number): number {
    if (device.isDestroyed) return this.#aliveBytes;
    device.bytes += bytes;
    return (this.#aliveBytes += bytes);
  }
}

export const usageOf = memoize((recorder: HostSpanRecorder) => new Usage(recorder));
