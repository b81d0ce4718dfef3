// `run --cpu URL`.
const fs = require('node:fs');
const { transformSync } = require('esbuild');
const { readBatches } = require('../../dist/decode/read-trace');
const { isSampled } = require('../../dist/model/host-spans');
const { ACTIVITY } = require('../support/outputs/host-trace');
const { tracePage } = require('../support/pages/run');
const { KIT_FOLDER } = require('../support/pages/scenes');
const { pageWith, useSite } = require('../support/pages/site');

const SOURCE = `import { openDevice } from '/kit.mjs';

function crunch(ms: number): void {
  for (const end = Date.now() + ms; Date.now() < end; );
}
export async function frames(pause = () => new Promise((done) => setTimeout(done))): Promise<void> {
  const kit = await openDevice(navigator.gpu);
  const blur = kit.kernel('blur');
  for (let i = 0; i < 15; i++) {
    kit.run(blur);
    await kit.device.queue.onSubmittedWorkDone();
    [crunch, crunch].pop()!(60);
    await pause();
  }
  await kit.read();
}`;
const built = transformSync(SOURCE, {
  loader: 'ts',
  minify: true,
  sourcemap: 'inline',
  sourcefile: 'src/app.ts',
});
const FRAMES = "import { frames } from '/app.js';";
const inWorker = (file) => `const worker = new Worker('${file}', { type: 'module' });`;

const url = useSite(KIT_FOLDER, {
  'app.js': built.code,
  // The page has a profile of its own, and clocks that lie.
  page: pageWith(`${FRAMES} console.profile('mine'); performance.now = () => 0; await frames();
    console.profileEnd('mine'); document.title = 'done';`),
  'worker.js': `${FRAMES} await frames(); postMessage(0);`,
  leaves: pageWith(`${FRAMES} await frames(); location = 'worker';`),
  // It never returns to its event loop, and is terminated without a word.
  'busy.js': `import { openDevice } from '/kit.mjs';
    const kit = await openDevice(navigator.gpu), blur = kit.kernel('blur');
    for (let i = 0; i < 20; i++) { kit.run(blur); for (const end = Date.now() + 60; Date.now() < end; ); }
    new BroadcastChannel('busy').postMessage(0);
    for (;;);`,
  busy: pageWith(`${inWorker('busy.js')}
    new BroadcastChannel('busy').onmessage = () => (worker.terminate(), document.title = 'done');`),
  worker: pageWith(
    `${inWorker('worker.js')} worker.onmessage = () => (worker.terminate(), document.title = 'done');`,
  ),
});

async function trace(name) {
  const run = await tracePage(url(name), { flags: ['--cpu'] });
  const spans = [];
  for await (const { marks } of readBatches(run.trace))
    spans.push(...marks.filter(({ type }) => type === 'hostSpan'));
  return { ...run, spans };
}

function isCrunching({ stack }) {
  for (let frame = stack; frame; frame = frame.caller) if (frame.function === 'crunch') return true;
  return false;
}

const isBetween = (ns, fromNs, toNs) => fromNs < ns && ns < toNs;

/** For each pause between two submits, whether crunch() has samples in it. */
function pausesWithSamples(spans) {
  const submits = spans.filter(({ activity }) => activity === ACTIVITY.submit);
  const samples = spans.filter((span) => isSampled(span) && isCrunching(span));
  return submits
    .slice(1)
    .map((next, i) =>
      samples.some(({ timeNs, endNs }) => isBetween((timeNs + endNs) / 2, submits[i].endNs, next.timeNs)),
    );
}

test("the first screen names the page's slow function in its source, and no sample has the recorder's frames", async () => {
  const { stderr, spans } = await trace('page');
  expect(stderr).toMatch(/mostly crunch +app\.ts:3/);
  expect(pausesWithSamples(spans)).toEqual(Array(15).fill(true));
  const files = new Set(spans.filter(isSampled).map(({ stack }) => stack?.file || undefined));
  expect(['app.js', 'kit.mjs', 'page', 'src/app.ts', undefined]).toEqual(expect.arrayContaining([...files]));
  expect(spans.some(({ name }) => name.text === 'gpu-tracer works')).toBe(true);
});

test('a page that navigates, and a Worker that is terminated, keep their samples to the end', async () => {
  const { stderr, spans } = await trace('leaves');
  for (const name of ['leaves', 'worker.js']) {
    const own = spans.filter(({ process }) => process.command === url(name));
    const hasSamples = pausesWithSamples(own);
    expect(hasSamples.slice(0, -1)).toEqual(Array(14).fill(true));
    expect(hasSamples[14] || stderr.includes('no samples of JavaScript')).toBe(true);
  }
});

test('a Worker that stays busy in the top level of its script has samples there', async () => {
  const { stderr, spans } = await trace('busy');
  expect(spans.filter(isSampled).map(({ stack, line }) => `${stack?.file}:${line}`)).toContain('busy.js:3');
  expect(stderr).not.toContain('compiled code');
});

test("the minified recorder keeps the name by which its own calls are told from the page's", () => {
  expect(fs.readFileSync(require.resolve('../../dist/recorder.js'), 'utf8')).toContain('{asTracer(');
});
