// Runs a function in a child process that has WebGPU. The function travels as text, and main.mjs says what it is given.
const path = require('node:path');
const { swiftShader } = require('../drivers');
const { run } = require('../process');

const MAIN = path.join(__dirname, 'main.mjs');

/** The variable that tells main.mjs what to do. `flags` go to Dawn's create(). */
function programVariable(program, { args, flags = [], importsProduct = true } = {}) {
  return { WEBGPU_PROGRAM: JSON.stringify({ source: String(program), args, flags, importsProduct }) };
}

const resultIn = (stdout) => JSON.parse(/^result: (.*)$/m.exec(stdout)[1]);

/** Resolves to the function's value. `runtime` holds the words that start Node, Deno or Bun. */
async function runWebGpu(
  program,
  { env = swiftShader(), runtime = [process.execPath, '--expose-gc'], ...options } = {},
) {
  const [command, ...words] = runtime;
  const ended = await run(command, [...words, MAIN], {
    env: { ...env, ...programVariable(program, options) },
  });
  if (ended.status !== 0)
    throw new Error(
      `The program ended with ${ended.signal ?? ended.status}:\n${ended.stdout}${ended.stderr}`,
    );
  return resultIn(ended.stdout);
}

module.exports = { MAIN, programVariable, resultIn, runWebGpu };
