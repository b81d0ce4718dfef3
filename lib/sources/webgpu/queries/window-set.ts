/** The ids of the open windows of all sessions. */
export class WindowSet {
  readonly #open = new Set<number>();
  /** Oldest first. Some may have ended, but never the last. */
  #begun: number[] = [];
  #nextId = 1;

  /** The id of the open window that began last, or 0. */
  get newest(): number {
    return this.#begun.at(-1) ?? 0;
  }

  has(id: number): boolean {
    return this.#open.has(id);
  }

  /** The program's zones have odd ids. */
  begin(): number {
    const id = this.#nextId;
    this.#nextId += 2;
    this.#open.add(id);
    this.#begun.push(id);
    return id;
  }

  end(id: number): void {
    this.#open.delete(id);
    if (this.#begun.length > 2 * this.#open.size) this.#begun = [...this.#open];
    while (this.newest !== 0 && !this.#open.has(this.newest)) this.#begun.pop();
  }
}
