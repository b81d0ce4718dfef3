// Tracks which window's zone() call the current code is inside, across awaits, for each tracer. Every enabled
// AsyncLocalStorage slows every promise in the process, so all tracers share one, and it is disabled when none needs
// it.

import { AsyncLocalStorage } from 'node:async_hooks';

type Windows = readonly { readonly tracer: number; readonly window: number }[];

const storage = new AsyncLocalStorage<Windows>();
/** The ids of the tracers that have called zone(), and have been neither closed nor garbage-collected. */
const users = new Set<number>();
const collected = new FinalizationRegistry(release);

function release(tracer: number): void {
  if (users.delete(tracer) && users.size === 0) storage.disable();
}

export class AsyncContext {
  constructor(private readonly tracer: number) {}

  /** The id of the innermost window whose zone() call encloses the caller, or 0 if there is none. */
  get window(): number {
    return storage.getStore()?.find(({ tracer }) => tracer === this.tracer)?.window ?? 0;
  }

  runInWindow<T>(window: number, work: () => T): T {
    if (!users.has(this.tracer)) {
      users.add(this.tracer);
      collected.register(this, this.tracer);
    }
    const windows = [{ tracer: this.tracer, window }];
    if (users.size > 1) {
      for (const other of storage.getStore() ?? [])
        if (other.tracer !== this.tracer && users.has(other.tracer)) windows.push(other);
    }
    return storage.run(windows, work);
  }

  release(): void {
    release(this.tracer);
  }
}
