// Makes the prebuilds that this host can, or those named, and checks them: npm run build:prebuild -- [TARGET...]
const fs = require('node:fs');
const path = require('node:path');
const { gypVariables, install, librariesOf, stage } = require('../source/gyp');
const { installDebianPackages } = require('../support/setup');
const { fail, root, run, say } = require('../support/shell');
const { faultsOf } = require('./inspect');
const { TOOLCHAINS } = require('./toolchains');

function prebuild(target) {
  const [platform, arch] = target.split('-');
  const { tools, compiler, linkFlags = '', defines = '', addSources } = TOOLCHAINS[target]();
  say(`building ${target}`);
  const cwd = stage();
  addSources?.(cwd);
  const env = {
    ...gypVariables(),
    CXX: tools + compiler,
    LDFLAGS: linkFlags,
    GYP_DEFINES: defines,
    npm_config_loglevel: 'warn',
    PREBUILD_NODE_GYP: path.join(root, 'node_modules/.bin/node-gyp'),
    PREBUILD_STRIP_BIN: `${tools}strip`,
  };
  const flags = ['--napi', '--strip', '--name=gpu_tracer', `--target=${process.versions.node}`];
  run(
    process.execPath,
    [require.resolve('prebuildify/bin'), ...flags, `--platform=${platform}`, `--arch=${arch}`],
    { cwd, env },
  );

  const folder = install(path.join(cwd, 'prebuilds', target), platform, arch);
  const faults = librariesOf(platform).flatMap((name) =>
    faultsOf(path.join(folder, name), platform, tools).map((fault) => `\n  ${name} ${fault}`),
  );
  if (faults.length === 0) return;
  fs.rmSync(folder, { recursive: true });
  fail(`the prebuild for ${target} is not fit to ship:${faults.join('')}`);
}

const known = Object.keys(TOOLCHAINS);
const targets = process.argv.length > 2 ? process.argv.slice(2) : known;
for (const target of targets) {
  if (!known.includes(target)) fail(`${target} cannot be built here. Choose from: ${known.join(', ')}.`);
}
installDebianPackages({
  make: 'runs the build',
  python3: 'runs node-gyp',
  'libvulkan-dev': "Vulkan's headers",
});
targets.forEach(prebuild);
