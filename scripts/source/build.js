// `npm run build:source`: builds the addon and the layer with this system's compiler, in place of its prebuild.
// With --if-missing, as `prepare` calls it for an install from git, a native part that is there is left alone.
const fs = require('node:fs');
const path = require('node:path');
const { fail, root, run, say } = require('../support/shell');
const { gypVariables, install, stage } = require('./gyp');
const { describeMissing } = require('./prerequisites');

const { platform, arch } = process;
const isBuilt = (folder) => fs.existsSync(path.join(root, folder, 'gpu_tracer.node'));
if (process.argv[2] === '--if-missing' && ['build/Release', `prebuilds/${platform}-${arch}`].some(isBuilt))
  process.exit();

const missing = describeMissing();
if (missing) fail(missing);
const cwd = stage();
// npm puts its own node-gyp on the PATH of a script. On Windows that is a batch file.
run('node-gyp', ['rebuild', '--loglevel=warn'], { cwd, env: gypVariables(), shell: platform === 'win32' });
say(`built into ${install(path.join(cwd, 'build/Release'), platform, arch)}`);
