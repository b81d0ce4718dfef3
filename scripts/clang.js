// Runs clang's tools on all C and C++ in the repository: node scripts/clang.js format|check-format|tidy [FILE...]
const { execFile, execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { TOOLCHAINS } = require('./prebuild/toolchains');
const { copyVulkanHeaders } = require('./source/gyp');
const { condaPrefix } = require('../test/support/drivers');
const { cudaToolkit } = require('../test/cuda/folders');
const { compileCommands } = require('./support/compile-commands');
const { installCudaHeaders } = require('./support/cuda-stand-in');
const { fail, root, run } = require('./support/shell');

// Versions differ in how they format, so one is named.
const CLANG_FORMAT = 'clang-format-19';
// From this version on, it does not search the system's headers, which saves a third of its time.
const CLANG_TIDY = 'clang-tidy-22';

/** CMake's commands are for GCC, and have flags that mean nothing to clang. */
const IGNORE_GCC_FLAGS = ['--extra-arg=-Wno-unknown-warning-option', '--extra-arg=-Qunused-arguments'];

function sources() {
  const args = ['ls-files', '--cached', '--others', '--exclude-standard', '*.c', '*.cc', '*.cu', '*.h'];
  const files = execFileSync('git', args, { cwd: root, encoding: 'utf8' }).split('\n');
  return files.filter((file) => file && fs.existsSync(path.join(root, file)));
}

/** These are built against conda-forge's Tracy client, which CMake knows nothing of. */
const WITH_TRACY = /tracy[\w-]*\.cc$/;
const TRACY_FLAGS = ['-DTRACY_ENABLE', `-isystem${path.join(condaPrefix, 'include/tracy')}`];

/** These are built against NVIDIA's headers, by scripts/support/cuda-stand-in.js. */
const WITH_CUDA = /^test\/cuda\//;
const CUDA_FLAGS = ['--', '-std=c++17', '-Inative', `-isystem${cudaToolkit(13)}/include`];

const FOR_WINDOWS = /windows\w*\.cc$|package\/support\/loader\.cc$/;
/** Debian has no headers for macOS. scripts/check-macos.js compiles this file, with warnings as errors. */
const FOR_MACOS = /macos\.cc$/;

/** CMake's database lacks the files for Windows, so these flags show clang where MinGW's headers are. */
function windowsFlags() {
  const { tools, compiler } = TOOLCHAINS['win32-x64']();
  const { stderr } = spawnSync(tools + compiler, ['-E', '-v', '-xc++', os.devNull], { encoding: 'utf8' });
  const library = stderr.match(/(?<=^ )\S+\/c\+\+\S*$/gm);
  const folders = [...library, copyVulkanHeaders(path.join(root, 'build/vulkan-include'))];
  const flags = [
    '--target=x86_64-w64-mingw32',
    '-std=c++17',
    '-Inative',
    '-DNOMINMAX',
    '-DWIN32_LEAN_AND_MEAN',
  ];
  return ['--', ...flags, ...folders.map((folder) => `-isystem${folder}`)];
}

/**
 * Writes a database in which each file is compiled by itself, and returns its folder. In a unit, a file could rely on
 * what an earlier one has included.
 */
function separateFiles() {
  const folder = path.join(root, 'build/tidy');
  const entries = compileCommands().flatMap(({ directory, command, sources }) =>
    sources.map((file) => ({
      directory,
      file,
      command: command.replace(/ -c .*/, () => ` -c "${file}"`),
    })),
  );
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, 'compile_commands.json'), JSON.stringify(entries));
  return folder;
}

/** Headers are checked through the sources that include them. A .cu file would need the whole CUDA toolkit. */
async function tidy(files) {
  const database = separateFiles();
  const queue = files.filter((file) => /\.cc?$/.test(file) && !FOR_MACOS.test(file));
  const forWindows = queue.some((file) => FOR_WINDOWS.test(file)) && windowsFlags();
  if (queue.some((file) => WITH_CUDA.test(file))) installCudaHeaders();
  const check = (file) =>
    new Promise((resolve) => {
      const args = ['-p', database, '--quiet', ...IGNORE_GCC_FLAGS, file];
      if (WITH_TRACY.test(file)) args.push(...TRACY_FLAGS.map((flag) => `--extra-arg=${flag}`));
      if (WITH_CUDA.test(file)) args.push(...CUDA_FLAGS);
      if (FOR_WINDOWS.test(file)) args.push(...forWindows);
      execFile(CLANG_TIDY, args, { cwd: root, maxBuffer: Infinity }, (error, stdout, stderr) => {
        if (error) {
          console.error(stdout + stderr || error.message);
          process.exitCode = 1;
        }
        resolve();
      });
    });
  const work = async () => {
    while (queue.length > 0) await check(queue.shift());
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, work));
}

const [task, ...named] = process.argv.slice(2);
const files = named.length > 0 ? named : sources();
if (files.length === 0) fail('found no C or C++ files.');
if (task === 'format') run(CLANG_FORMAT, ['-i', ...files]);
else if (task === 'check-format') run(CLANG_FORMAT, ['--dry-run', '--Werror', ...files]);
else if (task === 'tidy') tidy(files);
else fail('usage: node scripts/clang.js format|check-format|tidy [FILE...]');
