/* global document */
const fs = require('node:fs');
const path = require('node:path');
const { ChromeExporter } = require('../../dist/outputs/chrome');
const { useChromium } = require('../support/outputs/browser');
const { exportTraces, writeLongTrace, writeVariedTrace, zonesOf } = require('../support/outputs/traces');
const { temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const varied = writeVariedTrace(path.join(directory, 'varied.gputrace'));
const long = writeLongTrace(path.join(directory, 'long.gputrace'), 5000);
const newPage = useChromium();

const exported = async (file, hostEvents) =>
  `${(await exportTraces(file, (write) => new ChromeExporter(write, hostEvents))).bytes}`;

/** The events, with `startNs` taken from the digits of `ts`, which a double would round. */
function parse(json) {
  const { traceEvents } = JSON.parse(json.replace(/"ts":(\d+)\.(\d{3})\b/g, '"startNs":"$1$2"'));
  return traceEvents;
}

const durationOf = ({ dur, args }) => args.durationNs ?? Math.round(1000 * dur);
const isZone = ({ ph, cat }) => ph === 'X' && cat !== 'host';

test('every zone is an event at its exact hrtime, on a thread named after its queue', async () => {
  const events = parse(await exported(varied));
  const threads = new Map(
    events.filter(({ name }) => name === 'thread_name').map(({ tid, args }) => [tid, args.name]),
  );
  const got = events
    .filter(isZone)
    .map(({ pid, tid, cat, startNs, name, ...rest }) =>
      [pid, /^\w+/.exec(threads.get(tid))[0], cat, startNs, durationOf(rest), name].join(),
    );
  const expected = (await zonesOf(varied)).map(({ pid, queue, kind, startNs, durationNs, name }) =>
    [pid, queue, kind, startNs, durationNs, name].join(),
  );
  expect(got.sort()).toEqual(expected.sort());
  expect(threads.get(events.find(({ name }) => name === 'second').tid)).toBe('main, lane 2');
});

test('arrows, counters and merged events are there', async () => {
  const merged = { ph: 'O', name: 'snapshot', pid: 100, tid: 1, ts: 12 };
  const events = parse(await exported(varied, [merged]));
  const arrows = events
    .filter((event) => event.flow_out)
    .map(
      (from) => `${from.startNs} ${events.find((to) => to.flow_in && to.bind_id === from.bind_id).startNs}`,
    );
  const submits = (await zonesOf(varied)).filter(({ kind }) => kind === 'submit');
  expect(arrows.sort()).toEqual(submits.map(({ submitNs, startNs }) => `${submitNs} ${startNs}`).sort());
  expect(events.filter(({ ph }) => ph === 'C').map(({ name, args }) => [name, args])).toEqual([
    ['utilization', { '%': 37.5 }],
    ['power', { W: 210 }],
    ['utilization', { '%': 99 }],
  ]);
  expect(events).toContainEqual(merged);
});

/** Loads a file in DevTools' Performance panel, and returns the events that its flame chart draws. */
async function drawnByDevTools(file) {
  const page = await newPage();
  await page.goto('devtools://devtools/bundled/devtools_app.html?panel=timeline');
  await page.locator('.panel.timeline input[type=file]').first().setInputFiles(file);
  return page.evaluate(async () => {
    const { TimelinePanel } = await import(new URL('panels/timeline/timeline.js', document.baseURI));
    const chart = TimelinePanel.TimelinePanel.instance().getFlameChart().getMainDataProvider();
    while (chart.timelineData().entryLevels.length === 0) await new Promise((go) => setTimeout(go, 50));
    return Array.from(chart.timelineData().entryLevels, (level, i) => ({ ...chart.eventByIndex(i), level }));
  });
}

test.each([
  ['varied', varied],
  ['long', long],
])("Chromium's Performance panel draws every zone of the %s trace", async (name, trace) => {
  const file = path.join(directory, `${name}.json`);
  fs.writeFileSync(file, await exported(trace));
  const drawn = (await drawnByDevTools(file)).filter(isZone);
  const expected = (await zonesOf(trace)).map(({ name, durationNs }) => `${name} ${durationNs}`);
  expect(drawn.map((event) => `${event.name} ${durationOf(event)}`).sort()).toEqual(expected.sort());
  const levelOf = (kind) => drawn.find(({ cat }) => cat === kind).level;
  expect(['submit', 'label', 'dispatch'].map(levelOf)).toEqual([0, 1, 2]);
});
