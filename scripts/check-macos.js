// Compiles and links the layer and the addon for macOS, with Zig's clang, which brings that system's headers.
// Nothing is run, and what it makes is not what ships: that is built on a Mac.
const path = require('node:path');
const { stage } = require('./source/gyp');
const { condaEnvironment } = require('./support/conda');
const { run, say } = require('./support/shell');

const zig = path.join(condaEnvironment('zig', ['zig=0.15']), 'bin/zig');
const cwd = stage();
const { variables: sources } = require(path.join(cwd, 'sources.json'));
const flags = [
  'c++',
  '-target',
  'aarch64-macos.11.0',
  '-std=c++17',
  '-O0',
  '-g0',
  '-Wall',
  '-Wextra',
  '-Werror',
  '-shared',
];
const folders = ['vulkan-include', 'node-addon-api', require('node-api-headers').include_dir];
const link = (name, ...args) =>
  run(
    zig,
    [
      ...flags,
      '-Inative',
      ...folders.flatMap((folder) => ['-isystem', folder]),
      ...sources.macos_sources,
      ...args,
      '-o',
      name,
    ],
    { cwd },
  );

link('gpu_tracer_layer.dylib', ...sources.layer_sources);
link(
  'gpu_tracer.node',
  ...sources.addon_sources,
  '-DNAPI_VERSION=8',
  '-DNAPI_DISABLE_CPP_EXCEPTIONS',
  '-Wl,-undefined,dynamic_lookup',
);
say('the layer and the addon compile and link for macOS');
