// Measures what timing a pass costs, with chains of tiny dispatches on a device that the program has not yet been given.

import { type Device, type Encoder, OWN_LABEL, type Pass, STORAGE } from '../api';
import { tracingTime } from '../tracing-time';
import { host } from './host';
import { asTracer } from './own-calls';
import { checked, type QueryPool } from './query-pool';
import { ReadbackBuffers } from './readback-buffers';

const CHAIN_LENGTH = 16;
const ROUNDS = 6;
/** The cost counts as constant if the middle half of the dispatches agree within this share of their time. */
const TOLERANCE = 0.25;

const KERNEL =
  '@group(0) @binding(0) var<storage, read_write> n: u32; @compute @workgroup_size(1) fn main() { n++; }';

/** All are nanoseconds. */
export interface PassCost {
  /** What WebGPU takes on the host for the two timestamps of a pass. */
  readonly pairHostNs: number;
  /** What a further part of a pass adds to the program's submit. */
  readonly partHostNs: number;
  /** What timing a dispatch by itself adds to its time on the GPU, and the time between two that are timed so. */
  readonly insideNs: number;
  readonly betweenNs: number;
  /** Whether those two were the same each time. */
  readonly isConstant: boolean;
}

/** For a WebGPU on which nothing can be measured. It only steers a limit on the overhead. */
export const ASSUMED_COST: PassCost = {
  pairHostNs: 0,
  partHostNs: 0,
  insideNs: 5000,
  betweenNs: 3000,
  isConstant: false,
};

/** A page's clock is too coarse to measure these. Its calls only put commands into a buffer for the GPU's process. */
const HOST_COST_IN_PAGE = { pairHostNs: 1000, partHostNs: 0 };

/** One command buffer. `marks` are the queries at the begin and the end of each of its timed parts. */
interface Chain {
  readonly encodeNs: number;
  readonly submitNs: number;
  readonly marks: number[];
}

type Round = Record<'whole' | 'plain' | 'timed' | 'parts', Chain>;

const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];

class Probe {
  readonly queries: number[] = [];
  readonly #pipeline: object;
  readonly #group: object;

  constructor(
    private readonly device: Device,
    private readonly pool: QueryPool,
  ) {
    const label = OWN_LABEL;
    const module = device.createShaderModule({ label, code: KERNEL });
    const pipeline = device.createComputePipeline({
      label,
      layout: 'auto',
      compute: { module, entryPoint: 'main' },
    });
    const entries = [
      { binding: 0, resource: { buffer: device.createBuffer({ label, size: 4, usage: STORAGE }) } },
    ];
    this.#pipeline = pipeline;
    this.#group = device.createBindGroup({ label, layout: pipeline.getBindGroupLayout(0), entries });
  }

  round(timesInsidePasses: boolean): Round {
    const whole = this.#chain((encoder, marks) => this.#pass(encoder, CHAIN_LENGTH, marks));
    const [plain, timed] = [false, true].map((isTimed) =>
      this.#chain((encoder, marks) => {
        for (let i = 0; i < CHAIN_LENGTH; i++) this.#pass(encoder, 1, isTimed ? marks : undefined);
      }),
    );
    const parts = timesInsidePasses
      ? this.#chain((encoder, marks) => this.#pass(encoder, CHAIN_LENGTH, marks, true))
      : timed;
    return { whole, plain, timed, parts };
  }

  #chain(encode: (encoder: Encoder, marks: number[]) => void): Chain {
    const marks: number[] = [];
    const encoder = this.device.createCommandEncoder({ label: OWN_LABEL });
    const startMs = tracingTime.nowMs();
    encode(encoder, marks);
    const encodedMs = tracingTime.nowMs();
    this.device.queue.submit([encoder.finish()]);
    return {
      encodeNs: (encodedMs - startMs) * 1e6,
      submitNs: (tracingTime.nowMs() - encodedMs) * 1e6,
      marks,
    };
  }

  #pass(encoder: Encoder, dispatches: number, marks?: number[], timesEach = false): void {
    const first = marks ? this.#take(2) : 0;
    const pass: Pass = encoder.beginComputePass(marks && { timestampWrites: this.pool.writesOf(first) });
    pass.setPipeline(this.#pipeline);
    pass.setBindGroup(0, this.#group);
    marks?.push(first);
    for (let i = 0; i < dispatches; i++) {
      if (timesEach && i > 0) {
        const query = this.#take(1);
        this.pool.writeInside(pass, query);
        marks!.push(query, query);
      }
      pass.dispatchWorkgroups(1);
    }
    pass.end();
    marks?.push(first + 1);
  }

  #take(count: number): number {
    const first = this.pool.take(count);
    for (let i = 0; i < count; i++) this.queries.push(first + i);
    return first;
  }
}

function costOf(rounds: Round[], nsBetween: (from: number, to: number) => number): PassCost {
  const leastNs = (chain: keyof Round, steps: ('encodeNs' | 'submitNs')[]): number =>
    Math.min(...rounds.map((round) => steps.reduce((ns, step) => ns + round[chain][step], 0))) / CHAIN_LENGTH;
  /** The times from each mark to the next, for every other mark from `first` on. */
  const lengthsNs = (chain: keyof Round, first: number): number[] =>
    rounds.flatMap(({ [chain]: { marks } }) =>
      marks.slice(1).flatMap((to, i) => (i % 2 === first ? nsBetween(marks[i], to) : [])),
    );
  const partsNs = lengthsNs('parts', 0);
  const partNs = quantile(partsNs, 0.5);
  // The whole pass has the cost once, and its dispatches make up the rest.
  const insideNs = (CHAIN_LENGTH * partNs - quantile(lengthsNs('whole', 0), 0.5)) / (CHAIN_LENGTH - 1);
  const betweenNs = quantile(lengthsNs('parts', 1), 0.5);
  // Timestamps that are rounded, or passes that overlap, give no such figures.
  const isSound = insideNs > 0 && betweenNs >= 0;
  const spreadNs = quantile(partsNs, 0.75) - quantile(partsNs, 0.25);
  const both: ('encodeNs' | 'submitNs')[] = ['encodeNs', 'submitNs'];
  const isSplit = rounds[0].parts === rounds[0].timed;
  return {
    ...(isSound ? { insideNs, betweenNs, isConstant: spreadNs <= TOLERANCE * partNs } : ASSUMED_COST),
    pairHostNs: Math.max(0, leastNs('timed', both) - leastNs('plain', both)),
    partHostNs: Math.max(
      0,
      leastNs(isSplit ? 'plain' : 'parts', ['submitNs']) - leastNs('whole', ['submitNs']),
    ),
    ...(host.isPage && HOST_COST_IN_PAGE),
  };
}

export async function measurePassCost(
  device: Device,
  pool: QueryPool,
  nsPerTick: number,
  timesInsidePasses: boolean,
): Promise<PassCost> {
  const probe = await asTracer(() => checked(device, () => new Probe(device, pool)));
  if (typeof probe === 'string') return ASSUMED_COST;
  const readbacks = new ReadbackBuffers();
  const rounds: Round[] = [];
  while (rounds.length < ROUNDS) {
    const isRead = await asTracer(() => {
      rounds.push(probe.round(timesInsidePasses));
      return readbacks.readNow(device, pool, probe.queries.splice(0));
    });
    if (!isRead) return ASSUMED_COST;
  }
  const nsBetween = (from: number, to: number): number =>
    Number(pool.values[to] - pool.values[from]) * nsPerTick;
  // The first round warms up.
  return costOf(rounds.slice(1), nsBetween);
}
