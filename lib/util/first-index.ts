/**
 * A binary search for the first index from `from` at which `holds` is true. Returns `length` if there is none.
 * `holds` must also be true at every later index.
 */
export function firstIndex(length: number, holds: (index: number) => boolean, from = 0): number {
  let [low, high] = [from, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
