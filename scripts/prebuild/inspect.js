// What is wrong with a built library, if anything: what it needs from the system, and what it exports.
const { execFileSync } = require('node:child_process');
const { GLIBC } = require('./toolchains');

const ENTRY_POINT =
  /^(gpuTracer[A-Z]\w+|InitializeInjection(Nvtx2)?|napi_register_module_v1|node_api_module_get_api_version_v1)$/;

const output = (tool, ...args) => execFileSync(tool, args, { encoding: 'utf8', maxBuffer: Infinity });
const matches = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((match) => match[1]))];
const isNewer = (version, than) => version.localeCompare(than, 'en', { numeric: true }) > 0;

const READERS = {
  linux(file, tools) {
    const text = output(`${tools}readelf`, '--wide', '--dynamic', '--version-info', file);
    const tooNew = matches(text, /Name: GLIBC_(\S+)/g).filter((version) => isNewer(version, GLIBC));
    return {
      exported: matches(output(`${tools}nm`, '--dynamic', '--defined-only', file), /(\S+)$/gm),
      needed: matches(text, /\(NEEDED\).*\[(.+)\]/g),
      system: /^(lib(c|m|dl|pthread|rt)|ld-linux-[\w-]+)\.so\.\d$/,
      faults: [
        ...tooNew.map((version) => `needs glibc ${version}`),
        ...matches(text, /\(R(?:UN)?PATH\).*\[(.+)\]/g).map((folder) => `looks for libraries in ${folder}`),
        ...(text.includes('NODELETE') ? [] : ['can be unloaded']),
      ],
    };
  },
  win32(file, tools) {
    const text = output(`${tools}objdump`, '--private-headers', file);
    const names = /\[Ordinal\/Name Pointer\] Table.*\n((?:\t.*\n)*)/.exec(text)?.[1] ?? '';
    return {
      exported: matches(names, /\[ *\d+\].* (\S+)$/gm),
      needed: matches(text, /DLL Name: (\S+)/g),
      system: /^(kernel32|advapi32|msvcrt)\.dll$/i,
    };
  },
  darwin: (file) => ({
    exported: matches(output('nm', '-gU', file), / T _(\S+)$/gm),
    needed: matches(output('otool', '-L', file), /^\t(\S+)/gm),
    system: /^\/usr\/lib\/lib(System\.B|c\+\+\.1)\.dylib$/,
  }),
};

function faultsOf(file, platform, tools) {
  const { exported, needed, system, faults = [] } = READERS[platform](file, tools);
  return [
    ...faults,
    ...(exported.length > 0 ? [] : ['exports nothing']),
    ...exported.filter((name) => !ENTRY_POINT.test(name)).map((name) => `exports ${name}`),
    ...needed.filter((name) => !system.test(name)).map((name) => `needs ${name}`),
  ];
}

module.exports = { faultsOf };
