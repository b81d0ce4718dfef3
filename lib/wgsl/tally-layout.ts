// Where the counting copy of a kernel writes what it sees, in one buffer of 32-bit words. Totals and touched memory come
// from every invocation. How neighbours behave comes from workgroups that are spread evenly over the dispatch.

import type { GlobalVarElem } from '../util/bundled/wesl';
import { type Kernel, LANES, type Variable } from './kernel';
import type { Access } from './operations';

/** A GPU moves memory in pieces of at least this size. */
export const SECTOR_BYTES = 32;
/** The totals have this many copies, so that not all invocations wait for one word. */
export const STRIPES = 64;
/** The word that is 1 if a loop was ended before its time. No sample begins there, so 0 can mean "not sampled". */
export const CUT_SHORT = 0;
/** The words of a region's total. */
export const Total = { low: 0, high: 1, invocations: 2, most: 3, words: 4 } as const;
/** Of each access, a sampled invocation notes the addresses of this many runs. */
export const NOTED_RUNS = 8;

/** Each of the two samples is about this large. */
const SAMPLE_WORDS = 2 ** 19;
const MAX_NOTING_WORKGROUPS = 64;
/** The addresses of larger values are not followed. */
const MAX_FOLLOWED_BYTES = 8 * SECTOR_BYTES;

/** The code that follows every address of a site is long, and with more sites than this takes too long to compile. */
const MAX_FULL_SITES = 32;
/** Each site takes 16 bytes of an invocation's own memory. NVIDIA's driver compiles 600 of them, and refuses 800. */
const MAX_SITES = 400;

/** Every `stride`th workgroup has `words` words, from `start` on. */
export interface Sample {
  readonly start: number;
  readonly stride: number;
  readonly workgroups: number;
  readonly words: number;
}

/** An access whose addresses are followed. */
export interface Site extends Access {
  readonly variable: GlobalVarElem;
  readonly boundBytes: number;
  /** It has a bit for each sector. All accesses of one kind to one variable share it. */
  readonly bitmap: { readonly start: number; readonly words: number };
}

export class TallyLayout {
  words = CUT_SHORT + 1;
  readonly boundBytes: ReadonlyMap<GlobalVarElem | undefined, number>;
  readonly sites: Site[];
  /** By stripe, and then by region. */
  readonly totals: number;
  /** For each site, 1 if it went past the end of its buffer. */
  readonly overruns: number;
  /** By warp, and then by region: the most runs of one lane, and the runs of all. */
  readonly warps: Sample;
  /** By warp, site, run and lane: the address plus 1. */
  readonly addresses: Sample;

  /** `bytesOf` gives the size of what is bound to a variable. */
  constructor(
    private readonly kernel: Kernel,
    bytesOf: (variable: Variable) => number,
  ) {
    const { accesses, regions } = kernel.source;
    this.boundBytes = new Map(kernel.variables.map((variable) => [variable.declaration, bytesOf(variable)]));
    const bitmaps = new Map<string, Site['bitmap']>();
    const followed = accesses.flatMap((access) => {
      const { variable, indices, bytes } = access;
      const boundBytes = this.boundBytes.get(variable);
      return variable && boundBytes && indices.length > 0 && bytes <= MAX_FOLLOWED_BYTES
        ? { ...access, variable, boundBytes }
        : [];
    });
    this.sites = followed.slice(0, MAX_SITES).map((site) => {
      const [key, words] = [
        `${site.variable.start} ${site.kind}`,
        Math.ceil(site.boundBytes / SECTOR_BYTES / 32),
      ];
      if (!bitmaps.has(key)) bitmaps.set(key, { start: this.#take(words), words });
      return { ...site, bitmap: bitmaps.get(key)! };
    });
    this.totals = this.#take(STRIPES * regions.length * Total.words);
    this.overruns = this.#take(this.sites.length);
    this.warps = this.#sample(2 * regions.length, Infinity);
    this.addresses = this.#sample(this.sites.length * NOTED_RUNS * LANES, MAX_NOTING_WORKGROUPS);
  }

  /** Each invocation notes only the highest address of each site. */
  get isBrief(): boolean {
    return this.sites.length > MAX_FULL_SITES;
  }

  #take(words: number): number {
    return (this.words += words) - words;
  }

  #sample(wordsOfWarp: number, most: number): Sample {
    const { workgroups: all, warpsPerWorkgroup } = this.kernel;
    const words = wordsOfWarp * warpsPerWorkgroup;
    const wanted = Math.max(1, Math.min(most, Math.floor(SAMPLE_WORDS / (words || 1))));
    // An odd stride does not keep to one column of a grid whose width is a power of two.
    const stride = Math.ceil(all / wanted) | 1;
    const workgroups = Math.ceil(all / stride);
    return { start: this.#take(workgroups * words), stride, workgroups, words };
  }
}
