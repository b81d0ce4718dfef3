import { emitWarning } from '../../tracer/warnings';

/** A harness may call a task a few times without looking at the result, to warm up or to see if it is async. */
const MAX_UNREAD = 3;

/** Warns, once, when a harness keeps calling a task and does not read the GPU times that the task offers. */
export class UnreadTimes {
  #count = 0;
  #warned = false;

  constructor(
    private readonly warning: string,
    private readonly maxUnread = MAX_UNREAD,
  ) {}

  offered(): void {
    if (++this.#count <= this.maxUnread || this.#warned) return;
    this.#warned = true;
    emitWarning(this.warning);
  }

  read(): void {
    this.#count = 0;
  }
}
