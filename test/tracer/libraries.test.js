// What creating a tracer changes in a process for the sake of libraries. test/libraries has the libraries themselves.
const { root, runNode } = require('../support/process');

const VARIABLES = ['GGML_VK_DEBUG_MARKERS', 'GPU_TRACER_RUN_LLAMA_LABELS'];

/** The globals through which libraries are noticed, and llama.cpp's variables, after `code`. */
async function changes(code, env) {
  const script = `const { createGpuTracer } = require(${JSON.stringify(root)});
    ${code};
    const globals = ['_tfengine', '__THREE_DEVTOOLS__'].filter((name) => name in globalThis);
    console.log(JSON.stringify([globals, ${JSON.stringify(VARIABLES)}.map((name) => process.env[name] ?? null)]));`;
  return JSON.parse((await runNode(['-e', script], { env })).stdout);
}

test.each([
  '',
  'createGpuTracer({ enabled: false })',
  'createGpuTracer({ names: false })',
  'createGpuTracer({ detail: "submit" })',
])('nothing is changed by an import and "%s"', async (code) => {
  expect(await changes(code)).toEqual([[], [null, null]]);
});

test('a tracer watches for TensorFlow.js and asks llama.cpp for labels, and at the detail draw also for three.js', async () => {
  expect(await changes('createGpuTracer()')).toEqual([['_tfengine'], ['1', '1']]);
  expect(await changes('createGpuTracer(), createGpuTracer({ detail: "draw" })')).toEqual([
    ['_tfengine', '__THREE_DEVTOOLS__'],
    ['1', '1'],
  ]);
});

test.each(['yes', ''])(
  "the user's own GGML_VK_DEBUG_MARKERS=%s stays, and its labels are not the tracer's cost",
  async (own) => {
    expect((await changes('createGpuTracer()', { GGML_VK_DEBUG_MARKERS: own }))[1]).toEqual([own, null]);
  },
);
