/** A series in bounded memory. When it is full, it keeps only the better of each two neighbours. */
export class Thinned<Item> {
  items: Item[] = [];
  /** How many were added. */
  count = 0;
  /** How many each item stands for. */
  #stride = 1;

  constructor(
    private readonly maxItems: number,
    private readonly better: (earlier: Item, later: Item) => Item,
  ) {}

  add(item: Item): void {
    const { items, better } = this;
    items.push(this.count++ % this.#stride === 0 ? item : better(items.pop()!, item));
    if (items.length < this.maxItems || this.count % this.#stride > 0) return;
    this.items = items.flatMap((each, i) => (i % 2 ? [] : [better(each, items[i + 1])]));
    this.#stride *= 2;
  }
}
