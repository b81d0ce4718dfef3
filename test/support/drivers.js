// Environments that select one Vulkan driver or layer for a child process. Spread them into `env`:
//
//   runNode(program, { env: { ...drivers.lavapipe(), ...drivers.validation() } })
//
// Each throws when what it names is not installed, so a test that lacks its driver fails.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const FROM_DEBIAN = 'Run `npm test`, which installs it.';
const FROM_CONDA = 'Run `bash .ci/run`, which installs it from conda-forge.';

/** Where .ci/run puts conda-forge's packages. */
const condaPrefix = path.join(
  process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'),
  'gpu-tracer',
  'conda',
);

/** The path of the first file in `directory` that matches `pattern`. */
function find(what, directory, pattern, fix) {
  const name = fs.existsSync(directory) && fs.readdirSync(directory).find((file) => pattern.test(file));
  if (!name) throw new Error(`${what} is not installed: nothing in ${directory} matches ${pattern}. ${fix}`);
  return path.join(directory, name);
}

/** Selects the driver with this manifest, and no other. Older loaders know only the second variable. */
function driver(manifest) {
  return {
    VK_DRIVER_FILES: manifest,
    VK_ICD_FILENAMES: manifest,
    // Mesa's device-selection layer looks for a display, and complains on stderr where there is none.
    NODEVICE_SELECT: '1',
    XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? os.tmpdir(),
  };
}

const LAVAPIPE_MANIFEST = new RegExp(`^lvp_icd(\\.${os.machine()})?\\.json$`);
const VALIDATION_MANIFEST = /^VkLayer_khronos_validation\.json$/;

/** Debian's lavapipe: calibrated timestamps and host query reset. Dawn rejects it. */
function lavapipe() {
  return driver(find('lavapipe', '/usr/share/vulkan/icd.d', LAVAPIPE_MANIFEST, FROM_DEBIAN));
}

/** Chromium's SwiftShader: host query reset, no calibrated timestamps. Dawn accepts it. */
function swiftShader() {
  return driver(find('SwiftShader', '/usr/lib/chromium', /^vk_swiftshader_icd\.json$/, FROM_DEBIAN));
}

/** A current lavapipe, which Dawn accepts. */
function condaLavapipe() {
  const directory = path.join(condaPrefix, 'share/vulkan/icd.d');
  return driver(find("conda-forge's lavapipe", directory, LAVAPIPE_MANIFEST, FROM_CONDA));
}

/** Debian's validation layer. It reports on stdout. */
function validation() {
  find('The validation layer', '/usr/share/vulkan/explicit_layer.d', VALIDATION_MANIFEST, FROM_DEBIAN);
  return { VK_INSTANCE_LAYERS: 'VK_LAYER_KHRONOS_validation' };
}

/** A current validation layer. Its manifest names the library without a path, so this brings in the current loader too. */
function condaValidation() {
  const directory = path.join(condaPrefix, 'share/vulkan/explicit_layer.d');
  find("conda-forge's validation layer", directory, VALIDATION_MANIFEST, FROM_CONDA);
  return { ...condaLoader(), VK_LAYER_PATH: directory, VK_INSTANCE_LAYERS: 'VK_LAYER_KHRONOS_validation' };
}

/** A current loader in place of Debian's. */
function condaLoader() {
  const directory = path.join(condaPrefix, 'lib');
  find("conda-forge's Vulkan loader", directory, /^libvulkan\.so\.1$/, FROM_CONDA);
  return { LD_LIBRARY_PATH: directory };
}

/** The valid-usage ids and hazards that a validation layer reported in `output`: sorted, each once. */
function validationErrors(output) {
  const ids = [...output.matchAll(/Validation Error: \[ (\S+) \]/g)].map((match) => match[1]);
  return [...new Set(ids)].sort();
}

module.exports = {
  condaLavapipe,
  condaLoader,
  condaPrefix,
  condaValidation,
  driver,
  lavapipe,
  swiftShader,
  validation,
  validationErrors,
};
