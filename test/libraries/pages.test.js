// three.js, onnxruntime-web and TensorFlow.js under `gpu-tracer run URL`, with its defaults.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { buildSync } = require('esbuild');
const { pageWith } = require('../support/pages/site');
const { temporaryDirectory } = require('../support/process');
const { lineOf, pages, read, useLibraryPages } = require('./page-support');
const { model } = require('./programs/onnx-model');

/** The page's pixels or its result, as text. */
const OUTCOME = 'document.querySelector("canvas")?.toDataURL() ?? JSON.stringify(window.result)';

const { urlOf, traced, untraced } = useLibraryPages(
  {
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
  },
  OUTCOME,
);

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
