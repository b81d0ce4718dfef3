// The traces that every output is tested on, and ways to read and export them.
const { readBatches } = require('../../../dist/decode/read-trace');
const { read } = require('../../../dist/trace/read');
const { ORIGIN_NS, writeTrace } = require('./trace-writer');

/** Text that must stay text. */
const AWKWARD_NAMES = [
  'say "hi", \\ and \'bye\'',
  '</script><img src=x onerror="document.title=1"><!--',
  'line\nbreak\r\ttab \x1b[31mred\x07',
  '=1+1',
  '@SUM(A1)',
  '🔥 größe 核 \u202ereversed',
  '__proto__',
  `long ${'x'.repeat(4000)}`,
];

/** Two processes and three queues, with everything that a timeline finds hard. */
function writeVariedTrace(file) {
  return writeTrace(file, (addProcess) => {
    const app = addProcess();
    const source = { file: '/app/main.js', line: 12, function: 'render' };
    const outer = app.beginWindow('request', 1000, { source });
    const inner = app.beginWindow('step', 2000, { parent: outer });
    app.submit({
      submitted: 3000,
      start: 10_000,
      end: 50_000,
      zones: [
        {
          name: 'pass',
          kind: 'label',
          start: 10_000,
          end: 40_000,
          zones: [
            { name: 'blur', start: 10_000, end: 22_345, groups: [64, 2, 1] },
            { name: 'empty', start: 22_345, end: 22_345 },
            { name: 'sharpen', start: 22_345, end: 40_000 },
          ],
        },
      ],
    });
    app.endWindow(inner, 4000);
    app.frame(60_000);
    app.counter('utilization', '%', 60_000, 37.5);
    app.counter('power', 'W', 60_000, 210);

    const [first, second, across] = ['first', 'second', 'across'].map((name) => ({ name, kind: 'zone' }));
    app.submit({
      submitted: 90_000,
      start: 100_000,
      end: 100_200,
      events: [
        { begin: first, at: 100_000 },
        { begin: second, at: 100_080 },
        { end: first, at: 100_100 },
        { end: second, at: 100_150 },
        { begin: across, at: 100_160 },
      ],
    });
    app.submit({ submitted: 95_000, start: 101_000, end: 102_000, events: [{ end: across, at: 101_500 }] });

    const child = addProcess({ pid: 200, command: 'node child.js', originNs: ORIGIN_NS - 5000n });
    child.submit({
      submitted: 100,
      start: 200,
      end: 9000,
      zones: AWKWARD_NAMES.map((name, i) => ({ name, start: 200 + 1000 * i, end: 1100 + 1001 * i })),
    });
    child.frame(9500);

    app.submit({
      queue: 'copy',
      start: 20_000,
      end: 30_000,
      zones: [{ name: 'upload', kind: 'copy', start: 20_000, end: 30_000 }],
    });
    // Ten seconds on: the request ends long after its first work, and further back than 32 bits reach.
    app.submit({ start: 10e9, end: 10e9 + 700, zones: [{ name: 'blur', start: 10e9, end: 10e9 + 700 }] });
    app.endWindow(outer, 10e9 + 5000);
    app.frame(10e9 + 6000);
    app.counter('utilization', '%', 10e9, 99);
  });
}

/** At least `count` zones, shaped like a model's: each frame a window around a submission of labelled dispatches. */
function writeLongTrace(file, count) {
  const KERNELS = ['matmul', 'softmax', 'rms_norm', 'rope', 'add', 'silu'];
  let seed = 1;
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return writeTrace(file, (addProcess) => {
    const app = addProcess({ originNs: 86_400_000_000_000n });
    for (let written = 0, now = 1000, frame = 0; written < count; written += 100, frame++) {
      const window = app.beginWindow('token', now);
      const submitted = now + 2000;
      const start = (now = submitted + 20_000);
      const layers = Array.from({ length: 14 }, (_, layer) => {
        const zones = KERNELS.map((name, i) => {
          const duration = Math.round((60_000 / (i + 1) ** 1.5) * (1 + 0.2 * random()));
          return { name, start: now, end: (now += duration), groups: [64 << i, 1, 1] };
        });
        return { name: `layer ${layer}`, kind: 'label', start: zones[0].start, end: now, zones };
      });
      app.submit({ submitted, start, end: now, zones: layers });
      app.endWindow(window, (now += 30_000));
      app.frame(now);
      app.counter('utilization', '%', now, Math.round(70 + 20 * Math.sin(frame / 7) + 8 * random()));
      now += Math.round(400_000 * random());
    }
  });
}

/** The zones of a trace, as the public API gives them. */
async function zonesOf(file) {
  const zones = [];
  for await (const batch of readBatches(file)) for (const zone of batch) zones.push(zone);
  return zones;
}

/** Feeds traces to the exporter that `create(write, reading)` makes. Returns what it wrote, and its warnings. */
async function exportTraces(files, create) {
  const pieces = [];
  const reading = await read([files].flat());
  const exporter = create((data) => pieces.push(Buffer.from(data)), reading);
  await reading.visit(exporter);
  const warnings = exporter.finish();
  return { bytes: Buffer.concat(pieces), warnings };
}

module.exports = { AWKWARD_NAMES, exportTraces, writeLongTrace, writeVariedTrace, zonesOf };
