// The style sheet of the report's own parts, in the order in which they are on the page.

const CONTROLS = `
button, input, select { font: inherit; color: inherit; }
button { padding: 0; border: 0; background: none; text-align: inherit; cursor: pointer; }
button:disabled { cursor: default; }
.link { color: var(--accent); }
.link:has(+ .link) { margin-right: 14px; }
.link:hover, .quiet-link:hover:enabled { text-decoration: underline; }
.bar { display: flex; gap: 6px; align-items: center; padding: 8px 0; }
.bar > button, input, select { flex: none; padding: 2px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--panel); }
.bar > button:hover:enabled { border-color: var(--muted); }
.bar > button:disabled { opacity: 0.45; }
.bar > .chip { display: flex; flex: 0 1 auto; gap: 8px; min-width: 0; border-color: transparent; border-radius: 13px; background: var(--selected); }
.spacer { flex: 1; }
input::placeholder { color: var(--muted); }
.choices { display: flex; flex: none; gap: 2px; align-items: center; margin-right: 10px; }
.choices span { margin-right: 6px; }
.choices button { padding: 3px 9px; border-radius: 6px; }
.choices button:hover { background: var(--panel); }
.choices button[aria-pressed="true"] { background: var(--selected); color: var(--accent); }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 16px; align-items: baseline; font-size: 13px; }
.empty { padding: 20px 0; color: var(--muted); overflow-wrap: anywhere; }
h1, .chip span, #selection .name, #selection .link, #flame .name {
  overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
}
table.small { margin-top: 10px; font-size: 13px; }
table.small :is(th, td) { padding: 2px 0 2px 10px; vertical-align: top; }
table.small th:first-child { padding-left: 0; white-space: normal; overflow-wrap: anywhere; }
table.small thead th { color: var(--muted); font-weight: normal; }
#tooltip {
  position: fixed; z-index: 3; max-width: min(480px, 46vw); padding: 6px 10px; border: 1px solid var(--line); border-radius: 6px;
  background: var(--page); box-shadow: 0 2px 10px #0003; font-size: 13px; overflow-wrap: anywhere; pointer-events: none;
}
`;

const HEADER = `
.titles { display: flex; flex-wrap: wrap; gap: 0 16px; align-items: baseline; overflow-wrap: anywhere; }
.titles:has(h1 + h1) h1 { width: 100%; }
h1 .muted { font-weight: normal; }
#outlier { margin-top: 6px; overflow-wrap: anywhere; }
#verdict { margin-top: 6px; font-size: 15px; overflow-wrap: anywhere; }
.causes-bar { display: flex; gap: 1px; height: 10px; margin: 8px 0 4px; overflow: hidden; border-radius: 5px; cursor: pointer; }
#advice { display: grid; grid-template-columns: auto auto minmax(0, 1fr) fit-content(28%); gap: 0 14px; margin: 8px 0 0; padding: 0; overflow-wrap: anywhere; }
#advice li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; padding: 3px 0; border-top: 1px solid var(--line); counter-increment: rank; }
#advice li::before { content: counter(rank); color: var(--muted); }
#advice .gain { white-space: nowrap; font-variant-numeric: tabular-nums; }
#advice .message { margin-right: 6px; }
#advice .remedy { font-size: 13px; }
header ul { padding: 6px 12px; border-radius: 6px; font-size: 13px; list-style: none; }
header ul:empty { display: none; }
#notices { background: var(--selected); }
#warnings { max-height: 130px; overflow: auto; background: var(--warning); }
`;

const FRAMES = `
#frames { margin-top: 12px; }
#frames select { max-width: 40%; }
#frame-chart { position: relative; display: flex; height: 60px; margin: 4px 0 16px; padding-left: var(--gutter); font-size: 11px; }
#frame-chart :is(.scale, .budget span) { position: absolute; left: 0; width: var(--gutter); padding-right: 8px; color: var(--muted); text-align: right; }
#frame-chart .scale { top: -2px; }
.frame { position: relative; flex: 1; max-width: 48px; border-bottom: 1px solid var(--line); cursor: pointer; }
.frame:hover { background: var(--panel); }
.frame.chosen { background: var(--selected); outline: 2px solid var(--text); z-index: 1; }
.frame div { position: absolute; right: 1px; bottom: 0; left: 0; }
.frame .interval { background: var(--plain-zone); }
.frame .gpu { background: var(--accent); }
.frame.over .interval { background: color-mix(in srgb, var(--bad) 40%, var(--page)); }
.frame.over .gpu { background: var(--bad); }
.frame .number { position: absolute; top: 100%; min-width: 100%; color: var(--muted); text-align: center; }
.budget { position: absolute; right: 0; left: var(--gutter); z-index: 1; border-top: 1px dashed var(--text); pointer-events: none; }
#frame-chart .budget span { top: -7px; left: calc(-1 * var(--gutter)); background: var(--page); color: var(--text); }
`;

const TIMELINE = `
:root { --gutter: 168px; --covered: 0px; scroll-padding: calc(var(--covered) + 32px) 0 8px; }
@media (max-width: 950px) { :root { --gutter: 124px; } }
#timeline-section { margin: 0 -4px; padding: 0 4px; background: var(--page); }
@media (min-height: 560px) {
  :root { --covered: var(--timeline-height, 0px); }
  #timeline-section { position: sticky; top: 0; z-index: 2; }
}
/* What sticks is always in sight, so focusing it must not scroll the page. */
#timeline-section * { scroll-margin-top: calc(-1 * var(--covered) - 32px); }
#search { width: min(240px, 24vw); }
#matches { flex: none; margin: 0 4px; color: var(--muted); font-variant-numeric: tabular-nums; }
#timeline { min-height: 60px; max-height: 70vh; overflow: hidden auto; resize: vertical; border: 1px solid var(--line); border-radius: 6px; }
#timeline canvas { position: sticky; top: 0; display: block; width: 100%; touch-action: pan-y; }
#selection { min-height: 48px; max-height: 86px; padding: 5px 0 2px; overflow: hidden; overflow-wrap: anywhere; }
#selection.muted, #selection .details { font-size: 13px; }
#selection .first-line { display: flex; gap: 8px; white-space: nowrap; }
#selection .links { display: flex; flex: none; max-width: 55%; margin-left: auto; padding: 0 3px 0 12px; font-size: 13px; }
#selection .link:first-child { flex: none; }
[popover] { padding: 4px 18px 14px; border: 1px solid var(--line); border-radius: 8px; background: var(--page); color: inherit; box-shadow: 0 4px 24px #0005; }
#help td { padding-left: 24px; text-align: left; }
kbd { font: inherit; font-weight: 600; }
`;

const TABLE = `
#tabs { display: flex; gap: 20px; border-bottom: 1px solid var(--line); }
#tabs button { margin-bottom: -1px; padding: 4px 0; border-bottom: 2px solid transparent; color: var(--muted); font-weight: 600; }
#tabs button[aria-pressed="true"] { border-color: var(--accent); color: var(--text); }
/* A short table must not pull the page back up. */
#timeline-section + * { min-height: calc(100vh - var(--covered) - 32px); }
#table-notes { font-size: 13px; overflow-wrap: anywhere; }
#table-notes .idle { display: block; color: var(--text); }
#table-notes:not(:empty) { margin-bottom: 6px; }
.beside { display: grid; grid-template-columns: minmax(0, 1fr) clamp(320px, 28vw, 520px); gap: 24px; align-items: start; }
#table { font-size: 13px; }
#table > thead th { position: sticky; top: var(--covered); z-index: 1; background: var(--page); box-shadow: 0 1px var(--line); }
#table .kind { text-align: left; }
#table td.kind { color: var(--muted); }
#table tbody .name { width: 50%; min-width: 110px; max-width: 0; }
#table :is(th, td) { padding-inline: 6px; }
/* What tells two rows apart may be anywhere in their names. */
#table .name button { display: block; max-width: 100%; white-space: normal; overflow-wrap: anywhere; }
#table.by-name tbody .name button { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 3; }
#table .name button:has(.swatch) { position: relative; padding-left: 16px; }
#table .swatch { position: absolute; top: 4px; left: 0; }
/* A row's panel has these too. */
@media (max-width: 950px) { #table.wide :is(.kind, .p95Ns) { display: none; } }
tr.sum > * { font-weight: 600; }
#table .note { display: block; color: var(--muted); font-size: 11px; }
th[aria-sort="descending"] button::after { content: "\\a0↓"; }
th[aria-sort="ascending"] button::after { content: "\\a0↑"; }
tr.row { cursor: pointer; }
tr.row:hover { background: var(--panel); }
tr.row[aria-selected="true"] { background: var(--selected); }
tr.row td.share { background: linear-gradient(to right, color-mix(in srgb, var(--accent) 22%, transparent) var(--share), transparent 0) center / 100% 70% no-repeat; }
:is(tr.section, tr.more, tr.under) > td { text-align: left; white-space: normal; }
tr.section td { padding-top: 10px; color: var(--muted); font-size: 11px; font-weight: 600; letter-spacing: 0.04em; text-transform: uppercase; }
`;

const PANEL = `
#panel { padding: 12px 14px; border-radius: 8px; background: var(--panel); font-size: 13px; overflow-wrap: anywhere; }
.beside #panel { position: sticky; top: calc(var(--covered) + 8px); max-height: calc(100vh - var(--covered) - 16px); overflow: auto; }
tr.under > td { max-width: 0; padding: 6px 0; }
tr.under #panel { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 24px; }
tr.under #kernel { max-height: 260px; margin: 0; padding-right: 4px; overflow: auto; }
.histogram { display: flex; height: 84px; margin-top: 8px; border-bottom: 1px solid var(--muted); }
.histogram button { position: relative; flex: 1; }
.histogram button:hover:enabled { background: var(--selected); }
.histogram span { position: absolute; right: 1px; bottom: 0; left: 0; background: var(--accent); }
.histogram [aria-pressed="true"] span { background: var(--text); }
.axis, .figures { display: flex; justify-content: space-between; }
.axis { color: var(--muted); font-size: 11px; }
.figures { margin-top: 6px; }
.figures .muted { display: block; font-size: 11px; }
#kernel { margin-top: 14px; }
#kernel p { margin-top: 8px; }
#kernel h3 { font-size: 13px; }
dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0 14px; margin: 4px 0 0; }
dt { color: var(--muted); }
dd { margin: 0; }
table.small tr:has(+ .lines) > * { border: 0; }
table.small .lines td { padding-top: 0; color: var(--muted); font-size: 12px; text-align: left; white-space: pre-line; }
#code { width: min(1100px, 94vw); max-height: 90vh; padding-top: 14px; }
pre { margin: 10px 0 0; font-size: 13px; white-space: pre-wrap; }
`;

const FLAME_AND_FINDINGS = `
#flame-node { margin-bottom: 6px; overflow-wrap: anywhere; }
#flame { position: relative; font-size: 12px; }
#flame button { position: absolute; display: flex; gap: 8px; align-items: center; height: 20px; overflow: hidden; box-shadow: inset -1px 0 var(--page); white-space: nowrap; container-type: inline-size; }
#flame .rest { background: repeating-linear-gradient(135deg, var(--plain-zone) 0 4px, var(--panel) 4px 8px); }
#flame button:hover { filter: brightness(1.08); }
#flame button[aria-pressed="true"] { font-weight: 600; }
#flame button:focus-visible { z-index: 1; }
#flame .name { margin-left: 4px; }
#flame .figure { margin-right: 4px; opacity: 0.8; }
@container (max-width: 130px) { #flame .figure { display: none; } }
@container (max-width: 28px) { #flame .name { opacity: 0; } }
#findings { max-width: 1000px; }
#findings li { margin-bottom: 8px; }
#findings .message, #verdict .message, #outlier .message { margin-right: 4px; }
#findings table { max-width: 600px; }
`;

export const REPORT_STYLE = CONTROLS + HEADER + FRAMES + TIMELINE + TABLE + PANEL + FLAME_AND_FINDINGS;
