const MAX_ENTRIES = 65_536;

interface Entry<Value> {
  readonly first: string;
  readonly second: string;
  readonly value: Value;
  /** The one that was asked for after it, the last time. */
  next: Entry<Value> | undefined;
}

/**
 * Remembers what `make` gives for a pair of texts. Thousands of them may come in about the same order in each frame. Trying
 * the one that came next the last time is then quicker than hashing, which misses the processor's cache for each.
 */
export function memoizeInOrder<Value>(
  make: (first: string, second: string) => Value,
): (first: string, second: string) => Value {
  const entries = new Map<string, Entry<Value>>();
  let last: Entry<Value> | undefined;
  return (first, second) => {
    let entry = last?.next;
    if (!entry || entry.first !== first || entry.second !== second) {
      const key = `${first}\0${second}`;
      if (entries.size === MAX_ENTRIES) entries.clear();
      entry = entries.get(key) ?? { first, second, value: make(first, second), next: undefined };
      entries.set(key, entry);
      if (last) last.next = entry;
    }
    return (last = entry).value;
  };
}
