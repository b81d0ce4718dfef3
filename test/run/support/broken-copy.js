const fs = require('node:fs');
const path = require('node:path');
const { cli, root, runNode } = require('../../support/process');

/** Copies the package into `folder`, with a layer that cannot be loaded. Returns the way to run its command line. */
function brokenCopy(folder) {
  for (const file of [
    'dist',
    'package.json',
    'build/Release/gpu_tracer.node',
    'build/Release/gpu_tracer_layer.json',
  ]) {
    fs.cpSync(path.join(root, file), path.join(folder, file), { recursive: true });
  }
  fs.writeFileSync(path.join(folder, 'build/Release/gpu_tracer_layer.so'), 'not a library');
  return (args) => runNode([path.join(folder, path.relative(root, cli)), ...args], { cwd: folder });
}

module.exports = { brokenCopy };
