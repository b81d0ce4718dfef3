// Times the draws of one render pass, on a device that allows timestamps between them. One timestamp precedes the first
// draw and one follows each, so clearing and storing the targets stays the time of the pass itself.

import { DropReason } from '../../../format/records';
import { currentLayer } from '../../../libraries/current-layer';
import type { Method } from '../../../util/wrap-method';
import type { Labelled, Pass } from '../api';
import { tracingTime } from '../tracing-time';
import type { PipelineName } from './definitions';
import { LabelStack } from './labels';
import { asTracer } from './own-calls';
import { ALWAYS_TIMED_DRAWS, type Draws, type Recording, type Work } from './recording';
import { source } from './source';

/** Roughly what it takes to note a draw that is unlike the one before. That is too short to be timed. */
const NOTE_NS = 100;

export class PassDraws {
  /** The debug groups inside the pass. */
  readonly groups = new LabelStack(true, () => '');
  pipeline: Labelled | undefined;
  name: PipelineName | undefined;
  readonly #list: Draws[] = [];
  /** The latest timestamp, or -1 once the draws get none. */
  #query = -1;
  /** The layer of the latest draw. */
  #layer = '';
  #launched: Labelled | undefined;

  /** `title` is the label around the whole pass. */
  constructor(
    private readonly recording: Recording,
    private readonly pass: Pass,
    private readonly work: Work,
    private readonly title: string,
  ) {
    work.draws = this.#list;
    if (work.reason !== DropReason.NotSampled) this.#stamp();
  }

  /** The draws of render bundles have no timestamps between them, so they are one zone with a `name` of its own. */
  afterDraw(callee: Method, name = this.name): void {
    const { recording, work, pipeline } = this;
    const { labels } = this.groups;
    const { stacks } = recording.wanted;
    const [list, layer] = [this.#list, currentLayer.name];
    if (recording.finished) return;
    // Either all the draws of a pass have times, or none has. Else the estimates of the others would count twice.
    if (!recording.lot.isChosen && list.length === ALWAYS_TIMED_DRAWS) this.#query = -1;
    const begin = this.#query;
    if (begin >= 0) this.#stamp();
    else work.hasUnsampledDraws = !recording.lot.isChosen;
    const last = list.at(-1);
    if (
      last &&
      last.end < 0 &&
      last.name === name &&
      last.labels === labels &&
      layer === this.#layer &&
      !stacks
    )
      return void last.count++;

    tracingTime.add(NOTE_NS);
    this.#layer = layer;
    if (pipeline !== this.#launched && !source.usage.hasLaunched((this.#launched = pipeline)!))
      source.usage.noteLaunch(pipeline!, callee, 'first draw');
    list.push({
      name,
      labels,
      layer: layer && layer !== this.title ? source.definitions.name(layer) : -1,
      stack: stacks ? asTracer(() => source.stacks.capture(callee)) : 0,
      count: 1,
      begin,
      end: this.#query,
    });
  }

  #stamp(): void {
    this.#query = asTracer(() => this.recording.stampDraw(this.pass));
  }
}
