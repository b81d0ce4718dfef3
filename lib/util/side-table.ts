/** Its constructor gives back its argument, so a subclass adds its private fields to that object. */
class Given {
  constructor(object: object) {
    return object;
  }
}

/** Keeps a value with each of some objects, for as long as the object lives. Nobody else can see the value. */
export interface SideTable<Value> {
  get(object: unknown): Value | undefined;
  set(object: object, value: Value | undefined): void;
}

/**
 * A WeakMap does the same. But the garbage collector spends about 10 µs on each of its entries whose key belongs to an
 * addon, which matters for objects that a program makes for every submit. This uses a private field instead.
 */
export function createSideTable<Value>(): SideTable<Value> {
  return class Holder extends Given {
    #value: Value | undefined;

    static get(object: unknown): Value | undefined {
      return typeof object === 'object' && object !== null && #value in object ? object.#value : undefined;
    }

    static set(object: object, value: Value | undefined): void {
      (#value in object ? object : new Holder(object)).#value = value;
    }
  };
}
