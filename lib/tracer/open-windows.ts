import type { Session } from '../sources/common/session';
import { COMPLETE_LIST, type MarkedWindow, writeWindows } from '../sources/webgpu/window-marker';
import type { WindowTracker } from '../sources/webgpu/window-tracker';
import type { AsyncContext } from './async-context';

/** Work is marked with at most this many windows of each of the two kinds below, the innermost. */
const MAX_MARKED = COMPLETE_LIST;
/** Past this many, the older half is forgotten, as the decoder forgets them. */
const MAX_WINDOWS = 65_536;

interface OpenWindow extends MarkedWindow {
  readonly parentId: number;
  encodedWork: boolean;
}

/**
 * A tracer's open windows, for the wrapper of WebGPU to mark work with. A library may submit long after it has encoded
 * some work, and the work then still belongs to these. Code is inside a window of zone() if it is in that call's async
 * context, and inside a window of beginZone() for as long as that is open, unless that was begun inside a call of zone()
 * which the code is not in.
 */
export class OpenWindows implements WindowTracker {
  readonly #open = new Map<number, OpenWindow>();
  /** Those of beginZone(), oldest first. Some may have ended. */
  #unscoped: OpenWindow[] = [];
  readonly #self = new WeakRef<WindowTracker>(this);
  /** The last marker, and the async context that it was made in; -1 if a window has begun or ended since. */
  #marker = '';
  #markerContext = -1;
  #isClosed = false;

  constructor(
    private readonly session: Session,
    private readonly context: AsyncContext,
    private readonly trackers: WeakRef<WindowTracker>[],
  ) {}

  get count(): number {
    return this.#open.size;
  }

  add(id: number, name: number, parentId: number, isScoped: boolean): void {
    if (this.#open.size === MAX_WINDOWS)
      for (const old of [...this.#open.keys()].slice(0, MAX_WINDOWS / 2)) this.remove(old);
    const window = { id, name, parentId, isScoped, encodedWork: false };
    if (this.#open.set(id, window).size === 1) this.trackers.push(this.#self);
    if (!isScoped) this.#unscoped.push(window);
    this.#markerContext = -1;
  }

  /** It does nothing for the id of any other zone. */
  remove(id: number): void {
    if (!this.#open.delete(id)) return;
    this.#markerContext = -1;
    if (this.#unscoped.length > 2 * this.#open.size)
      this.#unscoped = this.#unscoped.filter((window) => this.#open.has(window.id));
    if (this.#open.size === 0) this.trackers.splice(this.trackers.lastIndexOf(this.#self), 1);
  }

  close(): void {
    this.#isClosed = true;
    for (const id of this.#open.keys()) this.remove(id);
  }

  windowsOfEncodedWork(): string {
    const innermost = this.context.window;
    if (innermost === this.#markerContext) return this.#marker;
    const scoped = this.#inContext(innermost);
    const windows = this.#unscoped.length > 0 ? this.#withUnscoped(scoped) : scoped;
    for (const window of windows) {
      if (!window.encodedWork) this.session.noteEncodedWork(window.id);
      window.encodedWork = true;
    }
    this.#markerContext = innermost;
    const nearest =
      windows.findLast(({ id, parentId }) => id === innermost || parentId === innermost) ?? windows.at(-1);
    return (this.#marker = nearest ? writeWindows(this.session.id, nearest.name, windows) : '');
  }

  innermostWindow(): number {
    const { window } = this.context;
    const scopedId = this.#open.has(window) ? window : 0;
    if (this.#unscoped.length === 0) return scopedId;
    const inside = this.#newestUnscoped().filter(({ parentId }) => parentId === scopedId);
    return inside.length === 1 ? inside[0].id : scopedId;
  }

  beginSubmit(isAllOwned: () => boolean): boolean {
    const scoped = this.#inContext(this.context.window);
    // Outside every call of zone(), the code may be working for any of them.
    if (scoped.length === this.#open.size || (scoped.length === 0 && !isAllOwned())) return false;
    this.session.setSubmitter(1 + (scoped.at(-1)?.id ?? 0));
    return true;
  }

  endSubmit(): void {
    // The submit may have run the program's code, which may have closed the tracer.
    if (!this.#isClosed) this.session.setSubmitter(0);
  }

  /** Oldest first. */
  #inContext(innermost: number): OpenWindow[] {
    let window = this.#open.get(innermost);
    if (!window) return [];
    const windows = [window];
    while (windows.length < MAX_MARKED && (window = this.#open.get(window.parentId))) windows.unshift(window);
    return windows;
  }

  /** Adds the windows of beginZone() that code in these windows of zone() is inside. Oldest first. */
  #withUnscoped(scoped: OpenWindow[]): OpenWindow[] {
    const unscoped = this.#newestUnscoped().filter(
      ({ parentId }) =>
        scoped.length === 0 || !this.#open.has(parentId) || scoped.some(({ id }) => id === parentId),
    );
    return [...scoped, ...unscoped].sort((a, b) => a.id - b.id);
  }

  #newestUnscoped(): OpenWindow[] {
    const windows = [];
    while (windows.length < MAX_MARKED && this.#unscoped.length > 0) {
      const window = this.#unscoped.pop()!;
      if (this.#open.has(window.id)) windows.unshift(window);
    }
    this.#unscoped.push(...windows);
    return windows;
  }
}
