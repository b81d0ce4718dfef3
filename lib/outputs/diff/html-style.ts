/** The style of a diff's page. The bars of "before" grow to the left, and those of "after" to the right. */
export const DIFF_STYLE = `
h1::first-letter, h2::first-letter { text-transform: uppercase; }
body > h2 { margin: 24px 0 4px; }
.slower { color: var(--bad); font-weight: 600; }
.faster { color: var(--good); font-weight: 600; }
.before { --side: var(--muted); }
.after { --side: var(--accent); }
.notes { padding: 8px 12px 8px 28px; border-radius: 6px; background: var(--warning); }
.cards { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 12px; margin: 14px 0; }
.card { padding: 10px 14px; border-top: 3px solid var(--side); background: var(--panel); overflow-wrap: anywhere; }
.dots { display: flex; gap: 10px; margin-top: 6px; color: var(--muted); font-size: 12px; white-space: nowrap; }
.dots svg { flex: 1; min-width: 0; height: 16px; overflow: visible; fill: var(--side); fill-opacity: 0.6; }
.changes > * > tr > * { vertical-align: top; }
.changes > * > tr > :nth-child(2), th.after { text-align: left; }
.changes > tbody > tr > th { width: 38%; min-width: 150px; max-width: 0; white-space: normal; overflow-wrap: anywhere; }
.changes p { font-size: 12px; font-weight: normal; }
.with-total > tbody > :first-child > * { background: var(--panel); font-weight: 600; }
td.before, td.after { width: 20%; }
.bar { display: flex; gap: 6px; align-items: center; }
.before .bar { flex-direction: row-reverse; }
.bar span { min-width: 4.4em; }
.after .bar span { text-align: left; }
.bar svg { flex: 1; width: 0; min-width: 24px; height: 12px; fill: var(--side); }
.before .bar svg { transform: scaleX(-1); }
summary { cursor: pointer; }
details table { position: relative; margin: 4px 0; font-size: 12px; }
`;
