/** Printable ASCII, and the other characters that the package itself writes in tables. Each takes one column. */
const SINGLE_WIDTH = /^[ -~µ±×°…]*$/;

/** The number of terminal columns that a text takes. Chinese characters and most emoji take two each. */
export function displayWidth(text: string): number {
  // Loading string-width takes tens of milliseconds, and most tables do not need it.
  if (SINGLE_WIDTH.test(text)) return text.length;
  return (require('./bundled/string-width') as typeof import('./bundled/string-width')).stringWidth(text);
}
