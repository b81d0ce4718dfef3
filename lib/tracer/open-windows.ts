import type { Session } from '../sources/common/session';
import type { WindowTracker } from '../sources/webgpu/requests';
import type { AsyncContext } from './async-context';

/** Work is marked with at most this many windows of each of the two kinds below, the innermost. */
const MAX_MARKED = 8; // kCompleteList in native/vulkan/layer/webgpu_markers.cc.
/** Past this many, the older half is forgotten, as the decoder forgets them. */
const MAX_WINDOWS = 65_536;

interface OpenWindow {
  readonly id: number;
  readonly name: number;
  readonly parentId: number;
  encodedWork: boolean;
}

/**
 * A tracer's open windows, for the wrapper of WebGPU to mark work with. A library may submit long after it has encoded
 * some work, and the work then still belongs to these. Code is inside a window of zone() if it is in that call's async
 * context, and inside a window of beginZone() for as long as that is open.
 */
export class OpenWindows implements WindowTracker {
  readonly #open = new Map<number, OpenWindow>();
  /** Those of beginZone(), oldest first. Some may have ended. */
  #unscoped: OpenWindow[] = [];
  readonly #self = new WeakRef<WindowTracker>(this);
  /** The last marker, and the async context that it was made in; -1 if a window has begun or ended since. */
  #marker = '';
  #markerContext = -1;

  constructor(
    private readonly session: Session,
    private readonly context: AsyncContext,
    private readonly trackers: WeakRef<WindowTracker>[],
  ) {}

  get count(): number {
    return this.#open.size;
  }

  /** `scoped`: zone() began it. */
  add(id: number, name: number, parentId: number, scoped: boolean): void {
    if (this.#open.size === MAX_WINDOWS)
      for (const old of [...this.#open.keys()].slice(0, MAX_WINDOWS / 2)) this.remove(old);
    const window = { id, name, parentId, encodedWork: false };
    if (this.#open.set(id, window).size === 1) this.trackers.push(this.#self);
    if (!scoped) this.#unscoped.push(window);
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

  clear(): void {
    for (const id of this.#open.keys()) this.remove(id);
  }

  windowsOfEncodedWork(): string {
    const innermost = this.context.window;
    if (innermost === this.#markerContext) return this.#marker;
    const windows = [...this.#inContext(innermost), ...this.#newestUnscoped()].sort((a, b) => a.id - b.id);
    for (const window of windows) {
      if (!window.encodedWork) this.session.noteEncodedWork(window.id);
      window.encodedWork = true;
    }
    this.#markerContext = innermost;
    const list = windows.map(({ id, name }) => ` ${id} ${name}`).join('');
    return (this.#marker = list && this.session.id + list);
  }

  #inContext(innermost: number): OpenWindow[] {
    const windows = [];
    for (
      let window = this.#open.get(innermost);
      window && windows.length < MAX_MARKED;
      window = this.#open.get(window.parentId)
    )
      windows.push(window);
    return windows;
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
