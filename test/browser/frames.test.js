// The frames of a page come from requestAnimationFrame.
const fs = require('node:fs');
const { tracePage } = require('../support/pages/run');
const { PAGES, useSite, workingPage } = require('../support/pages/site');
const { root } = require('../support/process');

const FRAME =
  'const frame = () => new Promise(requestAnimationFrame), sleep = (ms) => new Promise((done) => setTimeout(done, ms));';
const drawing = (code) => workingPage(`${FRAME} const submit = await work('draw', 0); ${code}`);

const urlOf = useSite(PAGES, {
  'web.mjs': fs.readFileSync(`${root}/dist/web.mjs`, 'utf8'),
  twice: drawing(
    'for (let i = 0; i < 10; i++) await Promise.all([frame().then(submit), frame().then(submit)])',
  ),
  skipping: drawing('for (let i = 0; i < 30; i++) await frame().then(() => i % 3 || submit())'),
  pausing: drawing(
    'for (let i = 0; i < 10; i++) await frame().then(submit).then(() => i === 4 && sleep(3000))',
  ),
  slow: drawing(`for (let i = 0; i < 10; i++) {
    await frame();
    for (const end = performance.now() + (i === 4 ? 1500 : 0); performance.now() < end; );
    submit();
  }`),
  computing: drawing('await frame(); await sleep(1000); submit()'),
  worker: workingPage(
    "const worker = new Worker('/drawing.js', { type: 'module' }); await new Promise((done) => (worker.onmessage = done))",
  ),
  'drawing.js': `import '/work.js'; ${FRAME} const submit = await work('draw', 0);
    for (let i = 0; i < 10; i++) await frame().then(submit);
    postMessage(0)`,
  marking: workingPage(`${FRAME}
    const tracer = (await import('/web.mjs')).createGpuTracer();
    const submit = await work('draw', 0);
    tracer.frame();
    for (let i = 0; i < 20; i++) await frame().then(() => (submit(), i % 2 && tracer.frame()))`),
});

async function framesOf(name) {
  const run = await tracePage(urlOf(name));
  const { findings, counts } = await run.report();
  return { ...findings.find(({ type }) => type === 'frames'), counts };
}

test.each([
  ['twice', 2],
  ['skipping', 1],
  ['worker', 1],
  ['marking', 2],
])('the page "%s" has 10 frames, with %i submits in each', async (name, submits) => {
  expect(await framesOf(name)).toMatchObject({
    count: 10,
    counts: { frames: { length: 10 }, perFrame: { submits } },
  });
});

test('a pause is no frame, but a slow frame is', async () => {
  const [pausing, slow] = [await framesOf('pausing'), await framesOf('slow')];
  expect([pausing.count, pausing.counts.frames.length, slow.count, slow.interval.worstFrame]).toEqual([
    10, 10, 10, 5,
  ]);
  expect(pausing.interval.worstNs).toBeLessThan(3e9);
  expect(slow.interval.worstNs).toBeGreaterThanOrEqual(1.499e9);
});

test('work that comes long after an animation frame makes none', async () => {
  expect((await framesOf('computing')).count).toBeUndefined();
});
