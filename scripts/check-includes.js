// Checks that the includes in native/ go one way: node scripts/check-includes.js [FOLDER]
// eslint.config.js does the same for lib/, and docs/architecture.md says what each folder is for.
const fs = require('node:fs');
const path = require('node:path');

/** Stands for Khronos's headers, and for the public C header, which includes them. */
const KHRONOS = 'Vulkan itself';

const BELOW_SOURCES = ['platform', 'util', 'trace', 'counters', 'session'];

/** The folders and single files that each folder may include, besides itself. */
const ALLOWED = {
  platform: [],
  util: ['platform'],
  trace: ['platform', 'util'],
  counters: ['platform', 'util', 'trace'],
  session: ['platform', 'util', 'trace', 'counters'],
  vulkan: [...BELOW_SOURCES, KHRONOS],
  'vulkan/layer': [...BELOW_SOURCES, KHRONOS, 'vulkan'],
  'vulkan/own_handles': [...BELOW_SOURCES, KHRONOS, 'vulkan', 'vulkan/layer/source.h'],
  cuda: BELOW_SOURCES,
  library: ['platform', 'session', 'cuda/source.h', 'vulkan/layer/source.h', 'vulkan/own_handles/source.h'],
  // These two make up the addon, which is a library of its own. It reaches the core library only by virtual calls.
  doctor: ['platform', 'vulkan/device_table.h'],
  addon: ['platform', 'doctor', 'cuda/metrics_api.h', 'session/addon_api.h', 'vulkan/own_handles/options.h'],
  include: [KHRONOS],
};

/** The innermost entry of ALLOWED that holds the file. */
function folderOf(file) {
  return Object.keys(ALLOWED).findLast((folder) => file.startsWith(`${folder}/`));
}

/** What is wrong with one file's includes, as a list of lines. */
function checkFile(file, text) {
  const folder = folderOf(file);
  if (!folder) return [`${file}: its folder has no entry in scripts/check-includes.js. Add one.`];
  const allowed = [folder, ...ALLOWED[folder]];
  return text.split('\n').flatMap((line, index) => {
    const [, quote, header] = line.match(/^\s*#\s*include\s*(["<])([^">]+)/) ?? [];
    if (!header) return [];
    const isKhronos = quote === '<' ? header.startsWith('vulkan/') : header.startsWith('include/');
    if (quote === '<' && !isKhronos && !folderOf(header)) return [];
    const target = isKhronos ? KHRONOS : folderOf(path.posix.normalize(header));
    if (allowed.includes(target) || allowed.includes(header)) return [];
    return [
      `${file}:${index + 1}: ${folder} may not include ${header}. It may include: ${allowed.join(', ')}.`,
    ];
  });
}

const native = process.argv[2] ?? path.join(__dirname, '../native');
const problems = fs
  .readdirSync(native, { recursive: true })
  .filter((file) => /\.(h|cc|inc)$/.test(file))
  .flatMap((file) =>
    checkFile(file.split(path.sep).join('/'), fs.readFileSync(path.join(native, file), 'utf8')),
  );
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
