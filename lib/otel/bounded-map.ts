/** A map that forgets old entries. It keeps at least the newest `least` of them, and at most twice as many. */
export class BoundedMap<V> {
  #young = new Map<number, V>();
  #old = new Map<number, V>();

  constructor(private readonly least: number) {}

  set(key: number, value: V): void {
    if (this.#young.size === this.least) [this.#old, this.#young] = [this.#young, new Map<number, V>()];
    this.#young.set(key, value);
  }

  get(key: number): V | undefined {
    return this.#young.get(key) ?? this.#old.get(key);
  }

  take(key: number): V | undefined {
    const value = this.get(key);
    if (!this.#young.delete(key)) this.#old.delete(key);
    return value;
  }
}
