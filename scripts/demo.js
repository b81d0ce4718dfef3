// `npm run demo`: sets up a fresh clone, builds, and traces the WebGPU example.
const fs = require('node:fs');
const path = require('node:path');
const { bin } = require('../package.json');
const { swiftShader } = require('../test/support/drivers');
const { PACKAGES, installDebianPackages, setUp } = require('./support/setup');
const { root, run, say, succeeds } = require('./support/shell');

const TRACE = 'demo.gputrace';
const GPU_DEVICE_FILES = ['/dev/dri', '/dev/nvidiactl', '/dev/dxg'];

function webgpuFindsAdapter() {
  const probe = `
    globalThis.gpu = (await import('webgpu')).create([]);
    process.exit((await gpu.requestAdapter()) ? 0 : 1);`;
  return succeeds(process.execPath, ['--input-type=module', '-e', probe], {
    cwd: path.join(root, 'examples'),
  });
}

// Asking for SwiftShader along with the rest keeps it to one line for a user who cannot install packages.
setUp(GPU_DEVICE_FILES.some((file) => fs.existsSync(file)) ? {} : PACKAGES.swiftShader);

let env = {};
if (!webgpuFindsAdapter()) {
  installDebianPackages(PACKAGES.swiftShader);
  say('WebGPU finds no GPU here, so the example runs on the CPU, through SwiftShader');
  env = swiftShader();
}
say(`tracing examples/webgpu.mjs into ${TRACE}`);
run(process.execPath, ['examples/webgpu.mjs', TRACE], { env });
run(process.execPath, [bin['gpu-tracer'], 'report', TRACE]);
