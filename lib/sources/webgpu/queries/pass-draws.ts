// Times the draws of one render pass, on a device that allows timestamps between them. One timestamp precedes the first
// draw and one follows each, so clearing and storing the targets stays the time of the pass itself.

import { currentLayer } from '../../../libraries/current-layer';
import { memoizeInOrder } from '../../../util/memoize-in-order';
import type { Method } from '../../../util/wrap-method';
import type { Pass } from '../api';
import { tracingTime } from '../tracing-time';
import type { PipelineName } from './definitions';
import { LabelStack } from './labels';
import { asTracer } from './own-calls';
import { type Draws, type Recording, type Work } from './recording';
import { source } from './source';

/** Roughly what it takes to note a draw that is unlike the one before. That is too short to be timed. */
const NOTE_NS = 100;
/** A pass that was not chosen has its draws timed if it is rare, and has no more than this many. */
const MAX_RARE_DRAWS = 32;

export const nameOfLayer = memoizeInOrder((text) => source.definitions.name(text));

export class PassDraws {
  /** The debug groups inside the pass. */
  readonly groups = new LabelStack(true, () => '');
  /** That of the current pipeline. */
  name: PipelineName | undefined;
  readonly #list: Draws[] = [];
  /** The latest timestamp, or -1 once the draws get none. */
  #query = -1;
  readonly #title: number;

  /** `title` is the label around the whole pass. */
  constructor(
    private readonly recording: Recording,
    private readonly pass: Pass,
    private readonly work: Work,
    title: string,
  ) {
    this.#title = source.definitions.name(title);
    work.draws = this.#list;
    if (recording.lot.isChosen || recording.timing.sampler.isRare(this.#title, 0)) this.#stamp();
  }

  /** The draws of render bundles have no timestamps between them, so they are one zone with a `name` of its own. */
  afterDraw(callee: Method, name = this.name): void {
    const { recording, work } = this;
    const { labels } = this.groups;
    const { stacks } = recording.wanted;
    const list = this.#list;
    const named = currentLayer.name ? nameOfLayer(currentLayer.name, '') : -1;
    const layer = named === this.#title ? -1 : named;
    if (recording.finished) return;
    // Either all the draws of a pass have times, or none has. Else the estimates of the others would count twice.
    if (!recording.lot.isChosen && list.length === MAX_RARE_DRAWS) this.#query = -1;
    const begin = this.#query;
    if (begin >= 0) this.#stamp();
    else work.hasUnsampledDraws = !recording.lot.isChosen;
    const last = list.at(-1);
    if (
      last &&
      last.end < 0 &&
      last.name === name &&
      last.labels === labels &&
      last.layer === layer &&
      !stacks
    )
      return void last.count++;

    tracingTime.add(NOTE_NS);
    list.push({
      name,
      labels,
      layer,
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
