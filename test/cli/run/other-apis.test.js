// A program that uses only an API that no source traces is told so. Any library stands in for that API's own.
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('../../support/process');
const { runProgram } = require('../../support/program');
const { newFolder, program, startRun, traceRun } = require('../../support/run/run');

function libraryCalled(name) {
  const file = path.join(newFolder(), name);
  fs.copyFileSync(path.join(root, 'build/Release/nvml/libnvidia-ml.so.1'), file);
  return file;
}

const HIP = ['libamdhip64.so.6', /loaded HIP, which gpu-tracer does not trace. Choose Vulkan/];
const METAL = ['AGXMetalG13X', /used Metal, which gpu-tracer traces only through WebGPU or MoltenVK/];
const ONNXRUNTIME = ['libonnxruntime.1.dylib', /loaded onnxruntime, which on macOS and Windows has no/];

/** Makes `run` print "looked" whenever it has read a process's maps, and HIP was among them. */
const TELL_OF_LOOKS = `
  const fs = require('node:fs');
  const { readFileSync } = fs;
  fs.readFileSync = (file, ...rest) => {
    const contents = readFileSync(file, ...rest);
    if (/^.proc.*maps$/.test(file) && contents.includes('${HIP[0]}')) console.log('looked');
    return contents;
  };`;

test('run finds HIP in a program of any language', async () => {
  const spy = path.join(newFolder(), 'spy.js');
  fs.writeFileSync(spy, TELL_OF_LOOKS);
  // It lives until its input ends.
  const { child, done, waitFor } = startRun(['env', `LD_PRELOAD=${libraryCalled(HIP[0])}`, 'cat'], {
    env: { NODE_OPTIONS: `--require ${spy}` },
    input: null,
  });
  await waitFor(/looked/);
  child.stdin.end();
  expect((await done).stderr).toMatch(HIP[1]);
});

test('it says nothing of HIP if something else was traced', async () => {
  const run = await traceRun([
    'env',
    `LD_PRELOAD=${libraryCalled(HIP[0])}`,
    ...program('sleep:300', 'work:blur'),
  ]);
  expect(run.stderr).toContain('blur');
  expect(run.stderr).not.toContain('HIP');
});

test('where there is no /proc, a Node process finds Metal itself when it exits', async () => {
  const asMac = path.join(newFolder(), 'mac.js');
  fs.writeFileSync(asMac, `Object.defineProperty(process, 'platform', { value: 'darwin' });`);
  const line = `NODE_OPTIONS="--require ${asMac} $NODE_OPTIONS" LD_PRELOAD=${libraryCalled(METAL[0])} "$0" -e 0`;
  const run = await traceRun(['sh', '-c', line, process.execPath]);
  expect((await run.read()).warnings).toEqual([expect.stringMatching(METAL[1])]);
});

test.each([HIP, METAL, ONNXRUNTIME])('a tracer finds %s in its process', async (name, explanation) => {
  const warnings = async ({ require, product }, library) => {
    const tracer = product.createGpuTracer();
    globalThis.library = require('koffi').load(library);
    await tracer.close();
    return tracer.stats().warnings;
  };
  expect(await runProgram(warnings, { args: libraryCalled(name) })).toEqual([
    expect.stringMatching(explanation),
  ]);
});
