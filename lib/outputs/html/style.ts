/** The report's style sheet. The timeline's canvas reads its colours from the same variables. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #ffffff; --panel: #f5f6f8; --line: #d9dde3; --text: #1b1f24; --muted: #59636e;
  --accent: #0b62d6; --selected: #e3eefc; --warning: #fff4d6; --plain-zone: #c9cfd8;
  --zone-lightness: 0.8; --zone-chroma: 0.11;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --panel: #1d2128; --line: #343b45; --text: #edf0f4; --muted: #9da7b3;
    --accent: #6cb0ff; --selected: #1c304d; --warning: #3d3214; --plain-zone: #454e5b;
    --zone-lightness: 0.48; --zone-chroma: 0.1;
  }
}
* { box-sizing: border-box; }
body { margin: 0; padding: 20px 24px; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif; }
h1 { margin: 0; font-size: 19px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
h2 { margin: 0 0 6px; font-size: 15px; }
h3 { margin: 0; font-size: 14px; overflow-wrap: anywhere; }
p { margin: 0; }
section { margin-top: 14px; min-width: 0; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
#facts, #keys, #matches, .muted { color: var(--muted); overflow-wrap: anywhere; }
ul { margin: 10px 0 0; padding-left: 18px; overflow-wrap: anywhere; }
ul:empty { display: none; }
#warnings { padding: 8px 12px 8px 28px; border-radius: 6px; background: var(--warning); }
button, input { font: inherit; color: inherit; }
.bar { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; margin-bottom: 6px; }
.bar h2 { margin: 0 auto 0 0; }
.bar button, input, #more { padding: 3px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--panel); }
input::placeholder { color: var(--muted); }
button { cursor: pointer; }
#more { margin-top: 8px; }
#timeline { overflow: hidden auto; max-height: 62vh; border: 1px solid var(--line); border-radius: 6px; }
#timeline canvas { position: sticky; top: 0; display: block; width: 100%; touch-action: pan-y; cursor: grab; }
#keys { margin-top: 5px; font-size: 12px; }
kbd { padding: 0 4px; border: 1px solid var(--line); border-radius: 4px; font: inherit; }
#selection { min-height: 1.45em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
#tooltip {
  position: fixed; max-width: min(480px, 90vw); padding: 6px 10px; border: 1px solid var(--line); border-radius: 6px;
  background: var(--panel); box-shadow: 0 2px 8px #0004; white-space: pre-line; overflow-wrap: anywhere; pointer-events: none;
}
.columns { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 1fr); gap: 0 28px; align-items: start; }
.columns section { margin-top: 4px; }
@media (max-width: 900px) { .columns { grid-template-columns: minmax(0, 1fr); gap: 16px; } }
.scroller { overflow-x: auto; padding: 3px; margin: -3px; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
th:nth-child(-n + 2), td:nth-child(2) { text-align: left; }
tbody th { width: 40%; min-width: 140px; max-width: 0; font-weight: normal; }
th button { max-width: 100%; padding: 0; border: 0; background: none; overflow: hidden; text-overflow: ellipsis; vertical-align: top; }
th[aria-sort="descending"] button::after { content: " ↓"; }
th[aria-sort="ascending"] button::after { content: " ↑"; }
tbody tr { cursor: pointer; }
tbody tr:hover { background: var(--panel); }
tbody tr:has([aria-pressed="true"]) { background: var(--selected); }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 7px; border-radius: 2px; }
#distribution { position: sticky; top: 12px; }
.histogram { display: flex; gap: 1px; align-items: end; height: 130px; margin-top: 10px; border-bottom: 1px solid var(--muted); }
.histogram div { flex: 1; background: var(--accent); }
.axis { display: flex; justify-content: space-between; color: var(--muted); font-size: 12px; }
`;
