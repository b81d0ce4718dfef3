const fs = require('node:fs');
const path = require('node:path');
const { cli, root, runNode } = require('../process');

/** Copies the package into `folder`. Returns the way to run its command line. */
function packageCopy(folder) {
  for (const file of [
    'dist',
    'package.json',
    'build/Release/gpu_tracer.node',
    'build/Release/gpu_tracer_layer.json',
    'build/Release/gpu_tracer_layer.so',
  ]) {
    fs.cpSync(path.join(root, file), path.join(folder, file), { recursive: true });
  }
  return (args, env) => runNode([path.join(folder, path.relative(root, cli)), ...args], { cwd: folder, env });
}

/** Likewise, with a layer that cannot be loaded. */
function brokenCopy(folder) {
  const runCopy = packageCopy(folder);
  fs.writeFileSync(path.join(folder, 'build/Release/gpu_tracer_layer.so'), 'not a library');
  return runCopy;
}

module.exports = { brokenCopy, packageCopy };
