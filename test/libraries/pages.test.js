// three.js, onnxruntime-web and TensorFlow.js under `gpu-tracer run URL`, with its defaults.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { buildSync } = require('esbuild');
const { chromium } = require('playwright-core');
const { findChromium } = require('../support/outputs/browser');
const { LOOPBACK_ONLY, tracePage } = require('../support/pages/run');
const { pageWith, useSite } = require('../support/pages/site');
const { runCli, temporaryDirectory } = require('../support/process');
const { model } = require('./programs/onnx-model');

const programs = path.join(__dirname, 'programs');
const pages = path.join(programs, 'pages');
const read = (file) => fs.readFileSync(path.join(pages, file), 'utf8');
const lineOf = (file, code) =>
  1 +
  read(file)
    .split('\n')
    .findIndex((line) => line.includes(code));

/** The untraced browser draws with the driver that `run` takes where there is no GPU, and `run` is told to as well. */
const SWIFTSHADER = [
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
];
const IS_DONE = 'document.title === "done"';
/** The page's pixels or its result, as text. */
const OUTCOME = 'document.querySelector("canvas")?.toDataURL() ?? JSON.stringify(window.result)';

let outcome;
const urlOf = useSite(programs, {
  ...Object.fromEntries(
    ['three-webgpu.html', 'three-webgpu.mjs', 'ml-worker.html', 'ml-worker.mjs'].map((file) => [
      file,
      read(file),
    ]),
  ),
  sessions: pageWith('import "/pages/sessions.mjs"'),
  'a.onnx': model('a ', 64),
  'b.onnx': model('b ', 64),
  tfjs: pageWith('import "/tfjs-bundle.mjs"'),
  'tfjs-bundle.mjs': (_, response) =>
    response.end(
      buildSync({
        entryPoints: [`${pages}/tfjs.mjs`],
        bundle: true,
        minify: true,
        format: 'esm',
        write: false,
      }).outputFiles[0].contents,
    ),
  async outcome(request, response) {
    outcome = await text(request);
    response.setHeader('access-control-allow-origin', '*').end();
  },
});

const outcomes = new Map();
let browser;
beforeAll(async () => {
  const args = ['--enable-unsafe-webgpu', LOOPBACK_ONLY, ...SWIFTSHADER];
  browser = await chromium.launch({ executablePath: findChromium(), args });
});
afterAll(() => browser?.close());

async function untraced(name) {
  if (!outcomes.has(name)) {
    const page = await browser.newPage();
    await page.goto(urlOf(name));
    await page.waitForFunction(IS_DONE, null, { timeout: 120_000, polling: 100 });
    outcomes.set(name, await page.evaluate(OUTCOME));
    await page.close();
  }
  return outcomes.get(name);
}

/** Its report by zone, with its `outcome`, and the `rows` as their counts by name. */
async function traced(url) {
  const post = `(r => (r.open("POST", "${urlOf('outcome')}", false), r.send(${OUTCOME}), true))(new XMLHttpRequest())`;
  outcome = undefined;
  const run = await tracePage(url, {
    ending: [`--until=${IS_DONE} && ${post}`],
    flags: SWIFTSHADER.map((flag) => `--browser-arg=${flag}`),
  });
  expect(run).toMatchObject({ status: 0 });
  const report = JSON.parse((await runCli(['report', run.trace, '--by=zone', '--format=json'])).stdout);
  const rows = Object.fromEntries(report.zones.map(({ name, count }) => [name, count]));
  return { ...report, outcome, rows, notes: report.warnings.filter((warning) => /not named/.test(warning)) };
}

function namesTests(threeUrl, mlUrl) {
  test('three.js has "smear" on top, with its line, 30 frames and the same pixels', async () => {
    const run = await traced(threeUrl());
    expect(run.zones[0]).toMatchObject({ name: 'smear / RTT (RTT)', kind: 'draw', count: 30 });
    expect(run.rows).toMatchObject({
      'floor (grass)': 30,
      'ball (paint)': 30,
      'ball (ShadowMaterial)': 30,
      'Shadow Map / sun': 30,
      'Bloom / Composite (Bloom_comp)': 30,
      garden: 30,
      drift: 30,
    });
    expect(run.counts.frames).toHaveLength(30);
    expect(run.advice.find(({ type }) => type === 'gpu')).toMatchObject({
      message: expect.stringMatching(/^smear \/ RTT \(RTT\) is /),
      file: expect.stringMatching(/three-webgpu\.mjs$/),
      line: lineOf('three-webgpu.mjs', 'pipeline.render()'),
    });
    expect(run).toMatchObject({ notes: [], dropped: 0, outcome: await untraced('three-webgpu.html') });
    // An empty canvas makes a far smaller picture.
    expect(run.outcome.length).toBeGreaterThan(10_000);
  });

  test('onnxruntime-web has "wide_matmul" on top, with its line and the same result', async () => {
    const run = await traced(mlUrl());
    expect(run.zones[0].name).toBe('wide_matmul');
    const nodes = ['embed', 'relu', 'wide_matmul', 'tanh', 'narrow', 'sigmoid', 'head', 'scores'];
    expect(run.rows).toEqual(Object.fromEntries(nodes.map((name) => [name, 10])));
    expect(run).toMatchObject({ notes: [], outcome: await untraced('ml-worker.html') });
    expect(run.advice.find(({ type }) => type === 'gpu')).toMatchObject({
      message: expect.stringMatching(/^MatMul in wide_matmul is /),
      file: expect.stringMatching(/ml-worker\.mjs$/),
      line: lineOf('ml-worker.mjs', 'session.run('),
    });
    expect(Number(run.outcome)).toBeCloseTo(1 / 32);
  });
}

describe('as they are', () =>
  namesTests(
    () => urlOf('three-webgpu.html'),
    () => urlOf('ml-worker.html'),
  ));

describe.each(['dev', 'built'])('through Vite, %s', (mode) => {
  const folder = temporaryDirectory();
  let vite, url;
  beforeAll(async () => {
    vite = spawn(process.execPath, [`${pages}/vite/start.mjs`, mode, folder], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    url = String((await once(vite.stdout, 'data'))[0]).trim();
  });
  afterAll(() => void vite.kill());
  namesTests(
    () => `${url}three.html`,
    () => `${url}ml.html`,
  );
});

test.each(['ort.webgpu', 'ort.jspi', 'ort'])('each session of %s has its own names', async (build) => {
  const run = await traced(urlOf(`sessions?build=${build}`));
  const nodes = ['big_matmul', '"odd" & name', 'small_matmul'].flatMap((name) => [`a ${name}`, `b ${name}`]);
  expect(run.rows).toEqual({ ...Object.fromEntries(nodes.map((name) => [name, 3])), Cos: 6 });
  expect(run).toMatchObject({ notes: [], outcome: await untraced(`sessions?build=${build}`) });
});

test("a page's own profile of onnxruntime-web is printed, and a note says why there are no names", async () => {
  const run = await traced(urlOf('sessions?build=ort.webgpu&profile'));
  expect(JSON.parse(run.outcome).printed).toBe(true);
  expect(run).toMatchObject({
    rows: { '(no zone)': 24 },
    notes: [expect.stringContaining('profile of its own')],
  });
});

test('the layers of TensorFlow.js are named in a minified bundle', async () => {
  const run = await traced(urlOf('tfjs'));
  expect(Object.keys(run.rows)).toEqual(expect.arrayContaining(['big_conv', 'small_conv', 'pool', 'scores']));
  expect(run).toMatchObject({ notes: [], outcome: await untraced('tfjs') });
});
