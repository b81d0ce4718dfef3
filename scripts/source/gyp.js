// What the prebuilds and the build from source share. Both build in a temporary copy: node-gyp would empty
// cmake-js's build/, and its makefiles break on a path with a space.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { root } = require('../support/shell');

const LIBRARY_SUFFIXES = { win32: '.dll', darwin: '.dylib' };
const MANIFEST = 'gpu_tracer_layer.json';

const librariesOf = (platform) => [
  'gpu_tracer.node',
  `gpu_tracer_layer${LIBRARY_SUFFIXES[platform] ?? '.so'}`,
];

/** The folder that holds vulkan/vk_layer.h, if there is one. */
function findVulkanHeaders() {
  const { VULKAN_SDK } = process.env;
  const prefixes = VULKAN_SDK ? [VULKAN_SDK] : ['/usr/local', '/opt/homebrew', '/usr'];
  return prefixes
    .map((prefix) => path.join(prefix, 'include'))
    .find((folder) => fs.existsSync(path.join(folder, 'vulkan/vk_layer.h')));
}

/** Only these, because the C library's headers beside them are not a cross-compiler's. Returns `folder`. */
function copyVulkanHeaders(folder) {
  for (const name of ['vulkan', 'vk_video']) {
    const headers = path.join(findVulkanHeaders(), name);
    if (fs.existsSync(headers))
      fs.cpSync(headers, path.join(folder, name), { recursive: true, dereference: true });
  }
  return folder;
}

/**
 * Writes a sources.json in which the files of each folder of native/ are one unit, which includes them. Most of a
 * file's time goes to the headers and templates that it shares with its neighbours. CMakeLists.txt makes the same units.
 */
function writeUnits(folder) {
  const { variables: lists } = require('../../sources.json');
  const variables = {};
  for (const [list, files] of Object.entries(lists)) {
    const unitOf = (file) => `${list}_${file.split('/')[1]}.cc`;
    for (const file of files) fs.appendFileSync(path.join(folder, unitOf(file)), `#include "${file}"\n`);
    variables[list] = [...new Set(files.map(unitOf))];
  }
  fs.writeFileSync(path.join(folder, 'sources.json'), JSON.stringify({ variables }));
}

/** A temporary folder with all that binding.gyp reads. */
function stage() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-build-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  const copy = (from, to) => fs.cpSync(from, path.join(folder, to), { recursive: true, dereference: true });
  for (const entry of ['binding.gyp', 'native']) copy(path.join(root, entry), entry);
  writeUnits(folder);
  copy(path.dirname(require.resolve('node-addon-api')), 'node-addon-api');
  copyVulkanHeaders(path.join(folder, 'vulkan-include'));
  return folder;
}

/** With the headers that came with Node, node-gyp downloads nothing. */
function gypVariables() {
  const prefix = path.resolve(process.execPath, '../..');
  const hasHeaders = fs.existsSync(path.join(prefix, 'include/node/node_api.h'));
  return { JOBS: process.env.JOBS ?? 'max', ...(hasHeaders && { npm_config_nodedir: prefix }) };
}

/** Copies the libraries in `built` to where lib/sources/native/load.ts looks, adds the manifests, and returns that folder. */
function install(built, platform, arch) {
  const folder = path.join(root, 'prebuilds', `${platform}-${arch}`);
  // Writing into the old files would also change pnpm's store, to which they are linked.
  fs.rmSync(folder, { recursive: true, force: true });
  const libraries = librariesOf(platform);
  for (const name of libraries) fs.cpSync(path.join(built, name), path.join(folder, name));

  const manifest = JSON.parse(fs.readFileSync(path.join(root, 'native/vulkan/layer', MANIFEST), 'utf8'));
  manifest.layer.library_path = `.${platform === 'win32' ? '\\' : '/'}${libraries[1]}`;
  fs.writeFileSync(path.join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  if (platform === 'linux') {
    const implicit = path.join(root, 'native/vulkan/layer/gpu_tracer_implicit_layer.json');
    fs.cpSync(implicit, path.join(folder, 'vulkan/implicit_layer.d', MANIFEST));
  }
  return folder;
}

module.exports = { copyVulkanHeaders, findVulkanHeaders, gypVariables, install, librariesOf, stage };
