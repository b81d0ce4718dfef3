// What the support for libraries does to a process that uses none. test/libraries has the real libraries.
const { runNode } = require('../../support/process');
const { traceRun } = require('../../support/run/run');

const underRun = (code) => traceRun([process.execPath, '-e', code], { flags: ['--detail', 'draw'] });

test("loads no library's file", async () => {
  const { stdout } = await underRun('console.log(Object.keys(require.cache).join("\\n"))');
  expect(stdout.match(/dist.libraries.*/g)).toEqual([
    'dist/libraries/hooks.js',
    'dist/libraries/labelling.js',
    'dist/libraries/watching.js',
  ]);
});

test('adds no global that a program can list, and leaves the module loader alone', async () => {
  const code = 'console.log(Object.keys(globalThis), `${require("node:module").prototype.load}`)';
  expect((await underRun(code)).stdout).toBe((await runNode(['-e', code])).stdout);
});
