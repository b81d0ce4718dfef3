/** A sum for each key. */
export class Tally<Key> {
  total = 0;
  readonly #sums = new Map<Key, { value: number }>();

  add(key: Key, value: number): void {
    this.total += value;
    const sum = this.#sums.get(key);
    if (sum) sum.value += value;
    else this.#sums.set(key, { value });
  }

  of(key: Key): number {
    return this.#sums.get(key)?.value ?? 0;
  }

  /** The largest sum comes first. */
  ranked(): [Key, number][] {
    return [...this.#sums].map(([key, { value }]): [Key, number] => [key, value]).sort((a, b) => b[1] - a[1]);
  }

  largest(): Key | undefined {
    return this.ranked().at(0)?.[0];
  }
}
