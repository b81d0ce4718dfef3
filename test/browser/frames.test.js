// The frames of a page come from requestAnimationFrame.
const fs = require('node:fs');
const { openTrace } = require('../..');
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
  uploading: drawing(`const buffer = submit.device.createBuffer({ size: 64, usage: GPUBufferUsage.COPY_DST });
    for (let i = 1; i <= 4; i++) await frame().then(() => (submit.device.queue.writeBuffer(buffer, 0, new Uint32Array(i)), submit()))`),
  steady: drawing('for (let i = 0; i < 60; i++) await frame().then(submit)'),
  late: drawing(`for (let i = 0; i < 20; i++) await frame().then(submit).then(() => sleep(40))`),
  twoDocuments: drawing(`for (let i = 0; i < (location.search ? 8 : 3); i++) await frame().then(submit);
    if (!location.search) await sleep(1000).then(() => new Promise(() => location.assign('?second')))`),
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

test('what comes before the first submit of a frame counts in that frame', async () => {
  const { counts } = await framesOf('uploading');
  expect(counts.frames.map(({ bytesUploaded }) => bytesUploaded)).toEqual([4, 8, 12, 16]);
});

test('a page waits for the display only before the frames that come on time', async () => {
  async function waitsOf(page) {
    const trace = await openTrace((await tracePage(urlOf(page))).trace);
    let count = 0;
    for await (const { activity } of trace.rows('hostSpans')) if (activity === 'display') count++;
    return count;
  }
  expect(await waitsOf('steady')).toBeGreaterThan(0);
  expect(await waitsOf('late')).toBe(0);
});

test('the summary says so if it has the frames of only one of several documents', async () => {
  expect((await tracePage(urlOf('twoDocuments'))).stderr).toContain('8 frames of 11, in process 2: median');
});

test('work that comes long after an animation frame makes none', async () => {
  expect((await framesOf('computing')).count).toBeUndefined();
});
