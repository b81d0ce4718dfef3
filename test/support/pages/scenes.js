// Scripts for pages, whose one dispatch is in a known line of a known source.
const path = require('node:path');
const { transformSync } = require('esbuild');

/** The folder of kit.mjs. */
const KIT_FOLDER = path.join(__dirname, '../webgpu-queries');

/** It gives `run` a function that dispatches in line 5. */
const sceneSource = (name) => `interface Gone {
  afterCompiling: true;
}
function drawScene(pass: any): void {
  if (pass) pass.dispatchWorkgroups(1);
  else throw new Error('never');
}
(globalThis as any).run('${name}', drawScene);
`;

/** Returns `code` and `map`. The source is called src/NAME.ts. */
const compileScene = (name, options) =>
  transformSync(sceneSource(name), {
    loader: 'ts',
    format: 'iife',
    minify: true,
    sourcemap: 'external',
    sourcefile: `src/${name}.ts`,
    ...options,
  });

/** Code that defines `run(name, draw)`, which submits the dispatch of a kernel with that name. It needs `openDevice`. */
const DEFINE_RUN = `
  const kit = await openDevice(navigator.gpu);
  globalThis.run = (name, draw) =>
    kit.submit((encoder) => kit.pass(encoder, (pass) => (pass.setPipeline(kit.kernel(name)), draw(pass))));`;

/** For each kernel of a trace that was made with --stacks, the innermost frame of its dispatch. */
async function placesOf(run) {
  const { dispatches, warnings } = await run.read();
  return { places: Object.fromEntries(dispatches.map(({ name, stack }) => [name, stack[0]])), warnings };
}

module.exports = { DEFINE_RUN, KIT_FOLDER, compileScene, placesOf, sceneSource };
