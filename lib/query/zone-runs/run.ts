import type { Kind } from '../../format/records';
import type { Catalog, NameInfo, ProcessInfo, Track } from '../../model/catalog';
import type { Interval } from '../../stats/intervals';
import type { Contents } from '../contents/contents';
import type { ZonePlace } from '../flame/zone-tree';

/** If a window's turns and its own time agree to this share, they are the same work. */
export const OWNED_SHARE = 0.99;

/** A time in which a queue ran one submission's work for one owner. */
export interface Turn {
  readonly track: Track;
  /** The innermost of the program's own zones that the work is in. */
  readonly owner: ZoneRun | undefined;
  readonly submitNs: number;
  startNs: number;
  endNs: number;
  /** When the queue's turn before it ended. */
  readonly previousEndNs: number;
  /** For the first of a submission, what tracing took on the host since the submission before. */
  tracingNs: number;
  /** The name of its longest piece of work, and that time. */
  work: NameInfo | undefined;
  workNs: number;
}

/** One run of a zone, such as one request. It has all that lies inside it. */
export class ZoneRun {
  /** These two are known once it has ended. */
  name!: NameInfo;
  kind!: Kind;
  parent: ZoneRun | undefined;
  /** It is a window, so its times are those of the host too. */
  isWindow = false;
  isShared = false;
  /** From its begin or its first submit, until it has ended and its work has. */
  startNs = Infinity;
  endNs = -Infinity;
  /** The sum over its queues. */
  busyNs = 0;
  tracingNs = 0;
  /** Those of its own rows, of which a window has one for each queue. */
  readonly places: ZonePlace[] = [];
  /** These are dropped once it has been counted. A run that has too many turns keeps only the first. */
  contents: Contents | undefined;
  turns: Turn[] = [];
  /** When its code waited for a promise that the GPU settles. */
  waits: Interval[] = [];
  /** The ids of the program's own zones inside it, if the run is to be selected. */
  innerIds: number[] = [];
  /** In these places it holds all that was submitted between two times, whoever's that is. */
  readonly wholeSubmits: { place: ZonePlace; submitsNs: Interval }[] = [];
  /** For a zone that is not the program's own: the ids of itself and of the zones inside it. */
  automaticIds: Interval | undefined;
  /** How far its process had been read when something was last added to it. */
  progress = 0;

  constructor(
    readonly catalog: Catalog,
    readonly process: ProcessInfo,
    readonly id: number,
  ) {}

  get elapsedNs(): number {
    return this.endNs - this.startNs;
  }

  /** Whether it is the other, or lies inside it. */
  liesIn(other: ZoneRun): boolean {
    return this === other || (this.parent?.liesIn(other) ?? false);
  }

  /** It, or the zone around it that stands beside `peer`: one of that name, or else the outermost below any that holds both. */
  beside(peer: ZoneRun): ZoneRun {
    const { parent } = this;
    return !parent?.name || this.name?.text === peer.name.text || peer.liesIn(parent)
      ? this
      : parent.beside(peer);
  }
}
