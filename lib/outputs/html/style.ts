/**
 * What every page of the package shares: the colours in light and dark, and plain text and tables. The timeline's
 * canvas reads its colours from the same variables.
 */
export const BASE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #ffffff; --panel: #f5f6f8; --line: #d9dde3; --text: #1b1f24; --muted: #59636e;
  --accent: #0b62d6; --selected: #e3eefc; --warning: #fff4d6; --good: #1a7f37; --bad: #c9302c;
  --plain-zone: #d3d8e0; --zone-lightness: 0.79; --zone-chroma: 0.125; --pale-lightness: 0.9; --pale-chroma: 0.045;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --panel: #1d2128; --line: #343b45; --text: #edf0f4; --muted: #9da7b3;
    --accent: #6cb0ff; --selected: #1c304d; --warning: #3d3214; --good: #56d364; --bad: #ff8078;
    --plain-zone: #3d4551; --zone-lightness: 0.5; --zone-chroma: 0.115; --pale-lightness: 0.37; --pale-chroma: 0.045;
  }
}
* { box-sizing: border-box; }
body { margin: 0; padding: 16px 24px 32px; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif; }
h1 { margin: 0; font-size: 19px; }
h2 { margin: 0; font-size: 15px; }
h3 { margin: 0; font-size: 14px; }
p { margin: 0; }
ul { margin: 10px 0 0; padding-left: 18px; overflow-wrap: anywhere; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
.muted { color: var(--muted); }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
th:first-child { text-align: left; }
tbody th { font-weight: normal; }
`;
