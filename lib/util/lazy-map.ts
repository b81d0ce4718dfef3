/** A map that makes a key's value when it is first asked for. Asking for the same key again takes no lookup. */
export class LazyMap<Key, Value extends object> extends Map<Key, Value> {
  #lastKey: Key | undefined;
  #lastValue: Value | undefined;

  constructor(private readonly create: (key: Key) => Value) {
    super();
  }

  override delete(key: Key): boolean {
    this.#lastValue = undefined;
    return super.delete(key);
  }

  of(key: Key): Value {
    if (key === this.#lastKey && this.#lastValue) return this.#lastValue;
    let value = this.get(key);
    if (!value) this.set(key, (value = this.create(key)));
    this.#lastKey = key;
    return (this.#lastValue = value);
  }
}
