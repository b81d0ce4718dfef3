// Checks that all of native/ also compiles against other Vulkan headers: node scripts/check-headers.js INCLUDE_DIR
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { compileCommands } = require('./support/compile-commands');
const { fail, root, run, say } = require('./support/shell');

const include = process.argv[2] ?? fail('usage: node scripts/check-headers.js INCLUDE_DIR');
const core = path.join(include, 'vulkan/vulkan_core.h');
if (!fs.existsSync(core)) fail(`${core} does not exist.`);

// The directory may hold other libraries' headers too, which must not take the place of the system's.
const vulkanOnly = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-headers-'));
process.on('exit', () => fs.rmSync(vulkanOnly, { recursive: true }));
for (const name of ['vulkan', 'vk_video'])
  fs.symlinkSync(path.resolve(include, name), path.join(vulkanOnly, name));

const isNative = (file) => file.startsWith(path.join(root, 'native'));
const entries = compileCommands().filter(({ sources }) => sources.every(isNative));
if (entries.length === 0) fail('build/compile_commands.json lists nothing under native/.');
for (const { command, directory } of entries) {
  run('sh', ['-c', `${command} -fsyntax-only -I "$0"`, vulkanOnly], { cwd: directory });
}
say(`${entries.flatMap(({ sources }) => sources).length} files compile against ${core}`);
