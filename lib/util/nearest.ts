/** The edit distance between two words, ignoring case. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const change = a[i].toLowerCase() === b[j].toLowerCase() ? 0 : 1;
      next.push(Math.min(row[j] + change, row[j + 1] + 1, next[j] + 1));
    }
    row = next;
  }
  return row[b.length];
}

/** Returns the choice that `word` is probably a misspelling of, if there is one. */
export function nearest(word: string, choices: readonly string[], maxEdits?: number): string | undefined {
  const [best] = choices
    .map((choice) => ({ choice, edits: distance(word.slice(0, 100), choice) }))
    .sort((a, b) => a.edits - b.edits);
  return best.edits <= (maxEdits ?? Math.max(2, best.choice.length / 2)) ? best.choice : undefined;
}

/** A sentence for an error message that suggests the nearest choice, or lists all of them. */
export function suggest(word: string, choices: readonly string[]): string {
  const close = nearest(word, choices);
  return close ? `Did you mean "${close}"?` : `Choose from: ${choices.join(', ')}.`;
}
