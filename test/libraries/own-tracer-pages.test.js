// The labels that gpu-tracer/web gives the libraries' work in a page.
const fs = require('node:fs');
const { buildSync } = require('esbuild');
const { pageWith } = require('../support/pages/site');
const { root } = require('../support/process');
const { pages, useLibraryPages } = require('./page-support');
const { model } = require('./programs/onnx-model');

/** A page that runs `before`, creates a tracer, and runs `after`. Its outcome is the labels' counts and the warnings. */
const tracing = (before, after) =>
  `<script type="importmap">{ "imports": { "three": "/node_modules/three/build/three.module.js" } }</script><body>` +
  pageWith(`import { createGpuTracer } from '/web.mjs';
    ${before};
    const tracer = createGpuTracer();
    ${after};
    const batch = await tracer.close();
    const labels = {};
    for (const { kind, name } of batch) if (kind === 'label') labels[name] = (labels[name] ?? 0) + 1;
    window.outcome = { labels, notes: batch.warnings.filter((text) => text.includes('not named')) };
    document.title = 'done';`);

const RENDERER = `const renderer = new THREE.WebGLRenderer(); document.body.append(renderer.domElement)`;
const RENDER = `const ball = new THREE.Mesh(new THREE.SphereGeometry(), new THREE.MeshBasicMaterial({ name: 'paint' }));
  Object.assign(ball, { name: 'ball', frustumCulled: false });
  renderer.render(new THREE.Scene().add(ball), new THREE.PerspectiveCamera())`;
const TFJS = `import * as tf from '@tensorflow/tfjs-core';
  import '@tensorflow/tfjs-backend-cpu';
  import '@tensorflow/tfjs-backend-webgpu';
  import * as layers from '@tensorflow/tfjs-layers';
  export { layers, tf };
  export { buildModel } from '../tfjs-model.js';`;
const PREDICT = `await tf.setBackend('webgpu');
  await model.predict(tf.randomUniform([1, 32, 32, 32])).data()`;
const IMPORT_TFJS = `import { buildModel, layers, tf } from '/tfjs.mjs'; await tf.setBackend('cpu')`;
const BUILD = 'const model = buildModel(layers, false)';

const { urlOf, traced, untraced } = useLibraryPages(
  {
    'web.mjs': fs.readFileSync(`${root}/dist/web.mjs`),
    'tfjs.mjs': Buffer.from(
      buildSync({
        stdin: { contents: TFJS, resolveDir: pages },
        bundle: true,
        minify: true,
        format: 'esm',
        write: false,
      }).outputFiles[0].contents,
    ),
    'a.onnx': model('', 64),
    three: tracing('import * as THREE from "three"', `${RENDERER}; ${RENDER}`),
    'three-first': tracing(`import * as THREE from "three"; ${RENDERER}`, RENDER),
    tfjs: tracing(IMPORT_TFJS, `${BUILD}; ${PREDICT}`),
    'tfjs-first': tracing(`${IMPORT_TFJS}; ${BUILD}; model.build()`, PREDICT),
    onnxruntime: tracing(
      'import * as ort from "/node_modules/onnxruntime-web/dist/ort.webgpu.mjs"',
      `const session = await ort.InferenceSession.create('/a.onnx', { executionProviders: ['webgpu'] });
      for (let i = 0; i < 2; i++) await session.run({ x: new ort.Tensor(new Float32Array(64 * 64), [64, 64]) })`,
    ),
  },
  'JSON.stringify(window.outcome)',
);
const outcomeOf = async (name) => JSON.parse(await untraced(name));

test.each([
  ['three', { 'ball (paint)': 1 }],
  ['tfjs', { big_conv: 1, pool: 1, scores: 1 }],
  ['onnxruntime', { big_matmul: 2, small_matmul: 2, Cos: 2 }],
])('%s is labelled although it was imported before the tracer was created', async (name, labels) => {
  expect(await outcomeOf(name)).toMatchObject({ labels, notes: [] });
});

test.each(['three-first', 'tfjs-first'])('%s has one warning that says what to do', async (name) => {
  expect(await outcomeOf(name)).toEqual({
    labels: {},
    notes: [expect.stringContaining('Create the tracer')],
  });
});

test('under run, both the tracer and the trace have each label once', async () => {
  const run = await traced(urlOf('onnxruntime'));
  expect(run).toMatchObject({ rows: { big_matmul: 2 }, notes: [] });
  expect(JSON.parse(run.outcome)).toEqual(await outcomeOf('onnxruntime'));
});
