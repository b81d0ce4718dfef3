import { Kind } from '../format/records';
import type { Track } from '../model/catalog';
import type { ZoneScope } from './decode-state';
import { MAX_OPEN } from './open-zone';
import { type OuterZone, SubmissionTotal } from './submission-total';

interface QueueLabel extends OuterZone {
  readonly parent: QueueLabel | undefined;
  readonly total: SubmissionTotal;
  /** It was resumed, and the trace lacks what came before its pause. */
  readonly lacksStart: boolean;
  hasEnded: boolean;
}

/** The labels on one queue itself, around whole submissions. One may pause while the queue runs work that is not its own. */
export class QueueLabels {
  /** Outermost first. */
  readonly open: QueueLabel[] = [];
  readonly #paused = new Map<number, QueueLabel>();

  constructor(
    private readonly track: Track,
    private readonly scope: ZoneScope,
  ) {}

  /** With `pause`, it resumes the label that was paused under that number. */
  begin(name: number, pause?: number): void {
    const { open } = this;
    if (open.length === MAX_OPEN) open.shift();
    const parent = open.at(-1);
    open.push(
      this.#takePaused(pause) ?? {
        id: (this.scope.lastId += 2),
        parent,
        parentId: parent?.id ?? 0,
        depth: parent ? Math.min(parent.depth + 1, MAX_OPEN - 1) : 0,
        name,
        kind: Kind.Label,
        total: new SubmissionTotal(),
        lacksStart: pause !== undefined,
        hasEnded: false,
      },
    );
  }

  /** With `pause`, the innermost label only pauses. */
  end(pause?: number): void {
    const label = this.open.pop();
    if (!label) return;
    if (pause !== undefined) return void this.#paused.set(pause, label);
    label.hasEnded = true;
    if (label.lacksStart || !label.total.hasWork) return;
    // A label that outlasts its parent moves up, as a zone does.
    let { parent } = label;
    while (parent?.hasEnded) parent = parent.parent;
    const place = parent !== label.parent && {
      parentId: parent?.id ?? 0,
      depth: parent ? parent.depth + 1 : 0,
    };
    label.total.deliver(this.scope.out, this.track, place ? { ...label, ...place } : label);
  }

  abandon(): void {
    this.open.length = 0;
    this.#paused.clear();
  }

  #takePaused(pause: number | undefined): QueueLabel | undefined {
    if (pause === undefined) return undefined;
    const label = this.#paused.get(pause);
    this.#paused.delete(pause);
    return label;
  }
}
