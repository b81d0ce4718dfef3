import { currentLayer } from '../../../libraries/current-layer';
import type { Method } from '../../../util/wrap-method';
import type { Labelled } from '../api';
import { BARRIER, DISPATCH } from '../details';
import { requests } from '../requests';
import type { StackTable } from '../stacks';
import { encodingWindows } from '../window-tracker';
import { Marker, NO_PIPELINE } from './markers';

/** Turns what markers say into their numbers. */
export interface Numbering {
  label(text: string): number;
  readonly stacks: StackTable;
}

/** What the markers so far have told the layer. A command encoder shares it with its passes. */
export class Told {
  windows = '';
  stack = 0;
  pipeline = NO_PIPELINE;
  finished = false;
  /** The windows of each piece of its work. */
  readonly allWindows: string[] = [];

  constructor(readonly detail: number) {}
}

/** Writes the markers of one command encoder, pass or render bundle. Each is written only when something changes. */
export class EncoderMarks {
  /** false while a pass locks it, and after it has ended. A marker would then be an error that is not the program's. */
  open = true;
  /** Its pipeline, if that has never been dispatched. */
  newPipeline: Labelled | undefined;
  #layer = '';
  /** Undefined until its label has been read. */
  #labelled: boolean | undefined;
  #label = '';
  /** Its last work was in no window and had no stack, and this layer's label is still open. */
  #plainLayer: string | undefined;

  /** `timesWork`: each of its commands that does work gets a zone. `parent` is a pass's command encoder. */
  constructor(
    readonly encoder: object,
    private readonly insert: Method,
    private readonly numbering: Numbering,
    readonly told: Told,
    private readonly timesWork: boolean,
    readonly parent?: EncoderMarks,
  ) {}

  get writable(): boolean {
    return this.open && !this.told.finished;
  }

  /** Whether its next work needs no marker. */
  get isUpToDate(): boolean {
    return (
      !this.newPipeline &&
      this.#plainLayer === currentLayer.name &&
      requests.trackers.length === 0 &&
      requests.stacks === 0
    );
  }

  /** Call this when a piece of work has got all its markers. */
  noteMarkedWork(): void {
    this.#plainLayer = this.told.windows === '' && this.told.stack === 0 ? currentLayer.name : undefined;
  }

  /**
   * Puts a label zone around all its work, if it has a label. Call it before each command: a program may set the label
   * after it has created the encoder or pass. A pass that has the label of its encoder gets no second zone.
   */
  beginOwnLabel(): void {
    if (this.#labelled !== undefined) return;
    this.#label = this.#ownLabel(DISPATCH);
    this.#labelled = this.#label !== '' && this.#label !== (this.parent && this.parent.#label);
    if (this.#labelled) this.#write(Marker.beginLabel + this.numbering.label(this.#label));
  }

  /** Names a render pass after its label, if it has one. Call it just before the pass ends. */
  namePass(): void {
    const label = this.#ownLabel(BARRIER);
    if (label) this.#write(Marker.passLabel + this.numbering.label(label));
  }

  markWindows(): void {
    const windows = encodingWindows(requests.trackers);
    if (windows !== this.told.allWindows.at(-1)) this.told.allWindows.push(windows);
    if (windows !== this.told.windows) this.#setWindows(windows);
  }

  markLayer(): void {
    const { name } = currentLayer;
    if (name === this.#layer || !this.timesWork) return;
    this.endLayer();
    this.#layer = name;
    if (name) this.#write(Marker.beginLabel + this.numbering.label(name));
  }

  /** Labels must nest, so this comes before any other label begins or ends. */
  endLayer(): void {
    if (this.#layer) this.#write(Marker.endLabel);
    this.#layer = '';
    this.#plainLayer = undefined;
  }

  markStack(callee: Method): void {
    if (requests.stacks > 0 && this.timesWork) this.#setStack(this.numbering.stacks.capture(callee));
  }

  /** Dawn adds work of its own between the program's, which must not get the last stack. */
  clearStack(): void {
    this.#setStack(0);
  }

  markPipeline(marker: string): void {
    if (marker !== this.told.pipeline) this.#write((this.told.pipeline = marker));
  }

  markIndirect(): void {
    if (this.timesWork || this.told.pipeline !== NO_PIPELINE) this.#write(Marker.indirect);
  }

  /** Takes back all that it has told the layer, except the windows. Call it just before the encoder or pass ends. */
  end(): void {
    this.endLayer();
    this.clearStack();
    this.markPipeline(NO_PIPELINE);
    if (this.#labelled) this.#write(Marker.endLabel);
    this.open = false;
  }

  endWindows(): void {
    if (this.told.windows) this.#setWindows('');
  }

  #setWindows(windows: string): void {
    this.endLayer();
    this.#write(Marker.windows + (this.told.windows = windows));
  }

  #setStack(stack: number): void {
    if (stack !== this.told.stack) this.#write(Marker.stack + (this.told.stack = stack));
  }

  #ownLabel(leastDetail: number): string {
    return this.told.detail >= leastDetail ? (this.encoder as { label: string }).label : '';
  }

  #write(marker: string): void {
    this.insert.call(this.encoder, marker);
  }
}
