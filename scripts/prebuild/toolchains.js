// The compiler for each prebuild. Each function installs what it needs.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { condaEnvironment } = require('../support/conda');
const { installDebianPackages } = require('../support/setup');

/** The oldest that the Linux prebuilds run on, as for Node 20 itself. */
const GLIBC = '2.28';
const GCC = '15.2';

function linux(subdir, machine) {
  const packages = [`gxx_impl_${subdir}=${GCC}`, `sysroot_${subdir}=${GLIBC}`];
  const prefix = condaEnvironment(`gcc-${subdir}`, packages);
  const tools = path.join(prefix, `bin/${machine}-conda-linux-gnu-`);
  // conda-forge's way of linking writes this machine's folders into the library. GCC's own does not.
  const specs = path.join(prefix, 'gcc.specs');
  fs.writeFileSync(specs, execFileSync(`${tools}g++`, ['-dumpspecs']));
  return {
    tools,
    compiler: 'g++',
    // The program may bring an older C++ runtime, or none.
    linkFlags: `-specs=${specs} -static-libstdc++ -static-libgcc -Wl,--gc-sections`,
  };
}

/**
 * Code that finds Node-API in whichever program loads the addon. An import library would name node.exe, and so
 * fail in Electron or a renamed Node.
 */
function nodeImports() {
  const { js_native_api_symbols: engine, node_api_symbols: node } = require('node-api-headers').symbols.v8;
  const define = (name) =>
    `extern "C" { FARPROC __imp_${name} = GetProcAddress(GetModuleHandleW(nullptr), "${name}"); }`;
  return ['#include <windows.h>', ...[...engine, ...node].map(define), ''].join('\n');
}

function mingw() {
  installDebianPackages({ 'g++-mingw-w64-x86-64-posix': 'the compiler for Windows' });
  return {
    tools: 'x86_64-w64-mingw32-',
    compiler: 'g++-posix',
    linkFlags: '-Wl,--no-insert-timestamp',
    defines: 'mingw=1',
    addSources: (folder) => fs.writeFileSync(path.join(folder, 'node_imports.cc'), nodeImports()),
  };
}

const xcode = () => ({ tools: '', compiler: 'c++' });

/** The targets that can be built on this host. */
const TOOLCHAINS =
  process.platform === 'darwin'
    ? { 'darwin-arm64': xcode, 'darwin-x64': xcode }
    : {
        'linux-x64': () => linux('linux-64', 'x86_64'),
        'linux-arm64': () => linux('linux-aarch64', 'aarch64'),
        'win32-x64': mingw,
      };

module.exports = { GLIBC, TOOLCHAINS };
