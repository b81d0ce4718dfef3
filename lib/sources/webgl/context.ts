// Follows the commands of one WebGL context, and sorts them into passes and submissions.

import { Action, Activity, DropReason, Kind } from '../../format/records';
import { currentLayer } from '../../libraries/current-layer';
import type { Callee } from '../../util/capture-stack';
import { memoizeInOrder } from '../../util/memoize-in-order';
import type { PipelineName } from '../webgpu/queries/definitions';
import { host } from '../webgpu/queries/host';
import { asTracer } from '../webgpu/queries/own-calls';
import { nameOfLayer } from '../webgpu/queries/pass-draws';
import { nameByOrder } from '../webgpu/queries/pass-targets';
import { source } from '../webgpu/queries/source';
import { tracingTime } from '../webgpu/tracing-time';
import type { UseFields } from '../webgpu/usage/use-fields';
import { submitInWindows } from '../webgpu/window-tracker';
import { callOwn, GL } from './api';
import { webglClient } from './client';
import { frameLots, REPEATS_CHANCE } from './frame-lots';
import { describeProgram, knownProgram, type Program } from './programs';
import { Queue } from './queue';
import { Repeats } from './repeats';
import { describeTarget } from './resources';
import { type Command, type Stretch, Submission } from './submission';
import { Timer } from './timer';

/** A record has room for this many. */
const MAX_COMMANDS = 65_536;
/** Up to this many stretches, each copy between passes is one of its own. */
const MAX_SINGLE_COPIES = 16;
/** A page that asks for errors after each draw must not get a boundary after each. */
const MAX_QUESTIONS = 4;
/** Roughly what it takes to note a command. That is too short to be timed. */
const NOTE_NS = 100;

/** A render pass to which commands may still be added. */
interface OpenPass {
  readonly target: unknown;
  readonly title: string;
  readonly startNs: number;
  /** It counts the draws. */
  readonly use: UseFields;
}

const nameOfPass = memoizeInOrder((title, ending) => source.definitions.name(title + ending));

/** The one that has a submission open. The browser passes on a context's commands before those of another. */
let busy: Context | undefined;

/** A quicker way to the context of `gl`, if that has work under way. */
export const busyContextOf = (gl: object): Context | undefined => (busy?.gl === gl ? busy : undefined);

export function endOpenSubmission(): void {
  busy?.endSubmission();
}

export class Context {
  readonly repeats = new Repeats();
  /** The page may have bound another framebuffer since the last command. */
  mayHaveNewTarget = false;
  /** Stands for the device in the sums of memory. A lost context has freed all that it had. */
  memory = {};
  #queue: Queue | undefined;
  /** Undefined until it is needed, and null if the browser has none. */
  #timer: Timer | null | undefined;
  #submission: Submission | undefined;
  #stretch: Stretch | undefined;
  #pass: OpenPass | undefined;
  #questions = 0;
  /** What the page last gave to useProgram(). It is undefined if that was before the tracer came. */
  #used: unknown;
  /** That of the next draw, once it has been looked up. */
  #program: Program | undefined;
  /** The program and the layer of the last command, if that was a draw of the open pass. */
  #lastProgram: Program | undefined;
  #lastLayer = '';
  readonly #command: Command = { kind: Kind.Draw, name: 0, layer: -1, stack: 0, uploadedBytes: 0 };

  /** `getExtension` wraps what it returns. */
  constructor(
    readonly gl: object,
    private readonly getExtension: (name: string) => object | null,
  ) {}

  /** Undefined until the tracer has needed it, and while the context is lost. */
  get liveTimer(): Timer | undefined {
    return this.#timer && !this.#timer.isLost ? this.#timer : undefined;
  }

  /** Puts the context into the trace. Many a page makes one only to ask what it supports, so that waits for real work. */
  start(): Queue {
    // This waits for the browser to set the context up, as the page's own first question would.
    return (this.#queue ??= tracingTime.leaveOut(() => {
      const name = this.getExtension('WEBGL_debug_renderer_info') ? GL.UNMASKED_RENDERER : GL.RENDERER;
      this.#openTimer();
      return new Queue(callOwn<string | null>(this.gl, 'getParameter', name) ?? 'WebGL');
    }));
  }

  noteLoss(): void {
    if (this.#timer) this.#timer.isLost = true;
    this.endSubmission();
    source.usage.destroyDevice(this.memory);
    [this.memory, this.#timer] = [{}, undefined];
    this.noteProgram(null);
  }

  /** Call it without an argument when a program is linked, which may be the one in use. */
  noteProgram(used = this.#used): void {
    this.#used = used;
    this.#program = undefined;
  }

  /** The page has changed what this framebuffer draws to. */
  noteNewAttachment(framebuffer: unknown): void {
    if (this.#pass?.target === framebuffer) this.#endPass();
  }

  /**
   * Call these three before the command. If one returns true, call interrupt() after it. `args` are a draw's, unless it has
   * instances.
   */
  addDraw(args: unknown[] | undefined, callee: Callee): boolean {
    const submission = this.#openSubmission();
    if (!submission) return false;
    const pass = this.#enterPass(submission, callee);
    const program = (this.#program ??= this.#findProgram());
    const layer = currentLayer.name;
    const name = program && (program.name ??= this.#nameOf(program, submission, callee));
    pass.use.draws!++;
    if (name && args && submission.lot.seeksRepeats)
      this.repeats.add(program.content, args, layer || name.text, callee);
    const isLikeLast = name && program === this.#lastProgram && layer === this.#lastLayer;
    if (isLikeLast && submission.addAnother(this.#stretch!)) return false;
    const endsQuery = this.#add(
      submission,
      Kind.Draw,
      name?.id ?? source.definitions.name('draw'),
      0,
      callee,
    );
    this.#lastProgram = program;
    this.#lastLayer = layer;
    return endsQuery;
  }

  addClear(name: string, callee: Callee): boolean {
    const submission = this.#openSubmission();
    if (!submission) return false;
    this.#enterPass(submission, callee);
    return this.#add(submission, Kind.Copy, source.definitions.name(name), 0, callee);
  }

  addCopy(name: string, uploadedBytes: number, callee: Callee): boolean {
    const submission = this.#openSubmission();
    if (!submission) return false;
    this.#checkTarget();
    if (!this.#pass && (!this.#stretch || submission.stretches.length < MAX_SINGLE_COPIES))
      this.#stretch = submission.beginStretch(-1);
    return this.#add(submission, Kind.Copy, source.definitions.name(name), uploadedBytes, callee);
  }

  /** Ends the query that runs. The pass goes on, and its next command begins another. */
  interrupt(): void {
    const timer = this.liveTimer;
    this.forgetReading();
    if (timer?.running) asTracer(() => timer.check().isLost || timer.end());
  }

  /** A question takes the commands so far to the driver. If that ran them, their query would go on while the GPU is idle. */
  beforeQuestion(): void {
    if (this.#submission?.reading && this.#questions++ < MAX_QUESTIONS) this.interrupt();
  }

  /** The query that runs is about to end. */
  forgetReading(): void {
    if (this.#submission) this.#submission.reading = undefined;
  }

  endSubmission(): void {
    const submission = this.#submission;
    if (!submission) return;
    this.interrupt();
    asTracer(() => this.#endPass());
    busy = this.#submission = this.#stretch = undefined;
    source.hostSpans.busyUntilNs = host.nowNs();
    submission.hostNs = tracingTime.take();
    asTracer(() => this.#queue!.end(submission));
  }

  #add(submission: Submission, kind: Kind, name: number, uploadedBytes: number, callee: Callee): boolean {
    const [command, stretch] = [this.#command, this.#stretch!];
    const layer = currentLayer.name ? nameOfLayer(currentLayer.name, '') : -1;
    command.kind = kind;
    command.name = name;
    command.layer = layer === stretch.title ? -1 : layer;
    command.stack = submission.wanted.stacks ? asTracer(() => source.stacks.capture(callee)) : 0;
    command.uploadedBytes = uploadedBytes;
    this.#lastProgram = undefined;
    tracingTime.add(NOTE_NS);
    return submission.add(command, stretch);
  }

  #openSubmission(): Submission | undefined {
    const submission = this.#submission;
    return submission && submission.count < MAX_COMMANDS ? submission : this.#beginSubmission();
  }

  #beginSubmission(): Submission | undefined {
    endOpenSubmission();
    const wanted = webglClient();
    if (!wanted) return undefined;
    const queue = this.start();
    return asTracer(() => {
      const isLost = !this.#openTimer();
      const timer = this.#timer?.check();
      const reason = isLost ? DropReason.ContextLost : timer ? DropReason.None : DropReason.NoTimer;
      const nowNs = host.nowNs();
      const lot = frameLots.lotAt(nowNs, wanted);
      const sequence = submitInWindows(
        source.windowTrackers,
        () => false,
        () => source.sequence++,
      );
      const submission = new Submission(sequence, nowNs, wanted, lot, timer, reason);
      [busy, this.#submission, this.#questions] = [this, submission, 0];
      queue.begin(submission);
      const [name, use] = [source.definitions.submit, source.usage.submit().encode()];
      source.hostSpans.addHostSpan(name, Activity.Submit, nowNs, nowNs, 0, 0, 0, false, 0, 0, use);
      void Promise.resolve().then(() => this.#submission === submission && this.endSubmission());
      return submission;
    });
  }

  /** Returns false while the context is lost. */
  #openTimer(): boolean {
    if (callOwn(this.gl, 'isContextLost')) return false;
    // The page may have kept the event from the tracer.
    if (this.#timer?.isLost) this.noteLoss();
    if (this.#timer === undefined) this.#timer = Timer.of(this.gl, this.getExtension) ?? null;
    return true;
  }

  #checkTarget(): void {
    if (!this.mayHaveNewTarget) return;
    this.mayHaveNewTarget = false;
    if (this.#pass && this.#pass.target !== callOwn(this.gl, 'getParameter', GL.FRAMEBUFFER_BINDING))
      this.#endPass();
  }

  #enterPass(submission: Submission, callee: Callee): OpenPass {
    this.#checkTarget();
    return (this.#pass ??= this.#beginPass(submission, callee));
  }

  #beginPass(submission: Submission, callee: Callee): OpenPass {
    return asTracer(() => {
      const target = callOwn(this.gl, 'getParameter', GL.FRAMEBUFFER_BINDING);
      const title = currentLayer.pass || nameByOrder(describeTarget(target));
      const use = Object.assign(source.usage.labelled(Action.Draw, title, callee), { draws: 0 });
      this.#stretch = submission.beginStretch(nameOfPass(title, ''));
      this.#stretch.isLabelled = title === currentLayer.pass || source.openWindows.size === 0;
      return { target, title, startNs: host.nowNs(), use };
    });
  }

  #endPass(): void {
    if (!this.#pass) return;
    const { title, startNs, use } = this.#pass;
    // A library may clear a target, draw to another, and come back. The two passes must not share a row.
    if (use.draws === 0) this.#stretch!.title = nameOfPass(title, ', only cleared');
    this.#pass = this.#stretch = this.#lastProgram = undefined;
    source.usage.addMoment('render pass', startNs, 0, use);
    for (const repeated of this.repeats.take()) {
      repeated.hostNs = Math.round(((host.nowNs() - startNs) * repeated.draws!) / use.draws!);
      repeated.chance = REPEATS_CHANCE;
      source.usage.addMoment('repeated draws', startNs, 0, repeated);
    }
  }

  #findProgram(): Program | undefined {
    const known = knownProgram(this.#used);
    if (known) return known;
    const used = (this.#used = callOwn<object | null>(this.gl, 'getParameter', GL.CURRENT_PROGRAM));
    return used ? (knownProgram(used) ?? asTracer(() => describeProgram(this.gl, used))) : undefined;
  }

  #nameOf(program: Program, { wanted }: Submission, callee: Callee): PipelineName | undefined {
    frameLots.noteNewDraw();
    source.usage.noteLaunch(program, callee);
    return source.definitions.nameOfPipeline(program, wanted.shaders);
  }
}
