// The second step of `npm run build:lib`, after tsc. It bundles the script of the HTML report, gpu-tracer/web, the scripts
// that run in pages, and the libraries that lib/util/bundled names, so that the published package depends on no other.
const fs = require('node:fs');
const path = require('node:path');
const { buildSync } = require('esbuild');
const { root } = require('./support/shell');

const LIBRARIES = 'util/bundled';
const define = { PACKAGE_VERSION: JSON.stringify(require('../package.json').version) };

/** The licence of each package that went into a bundle, as comments that minifiers keep. */
function licenceComments({ inputs }) {
  const folders = Object.keys(inputs).flatMap(
    (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  );
  return [...new Set(folders)].sort().map((folder) => {
    const read = (file) => fs.readFileSync(path.join(root, folder, file), 'utf8');
    const { name, version, license, repository } = JSON.parse(read('package.json'));
    const licence = fs.readdirSync(path.join(root, folder)).find((file) => /^licen[cs]e/i.test(file));
    if (!licence && license !== 'MIT')
      throw new Error(`${name} has no licence file, so it cannot be bundled.`);
    // wesl only names its licence.
    const text = licence ? read(licence).trim() : `MIT licence. Copyright its authors: ${repository}`;
    return `/*! ${name} ${version}\n\n${text}\n*/\n`;
  });
}

function bundle(source, output, options) {
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: root,
    entryPoints: [`lib/${source}`],
    bundle: true,
    metafile: true,
    write: false,
    ...options,
  });
  fs.writeFileSync(
    path.join(root, 'dist', output),
    [outputFiles[0].text, ...licenceComments(metafile)].join('\n'),
  );
}

bundle('outputs/html/viewer/main.tsx', 'outputs/html/viewer.js', { platform: 'browser', target: 'es2022' });

bundle('web/index.ts', 'web.mjs', {
  platform: 'browser',
  target: 'es2022',
  format: 'esm',
  minify: true,
  resolveExtensions: ['.web.ts', '.ts'],
  define,
});
for (const [source, output] of [
  ['page/main.ts', 'recorder.js'],
  ['capture/in-program/page-main.ts', 'capturer.js'],
  ['replay/hosts/page-main.ts', 'replayer.js'],
]) {
  bundle(source, output, {
    platform: 'browser',
    target: 'es2022',
    format: 'iife',
    minify: true,
    resolveExtensions: ['.page.ts', '.web.ts', '.ts'],
    define,
  });
}
fs.writeFileSync(path.join(root, 'dist/web.d.mts'), "export * from './web/index.js';\n");

for (const file of fs.readdirSync(path.join(root, 'lib', LIBRARIES))) {
  const stem = `${LIBRARIES}/${path.basename(file, '.ts')}`;
  // jsonc-parser's "main" is a UMD file whose imports a bundler cannot follow.
  bundle(`${stem}.ts`, `${stem}.js`, { platform: 'node', target: 'node20', mainFields: ['module', 'main'] });
  // The declarations name the library, which users do not have installed.
  fs.rmSync(path.join(root, 'dist', `${stem}.d.ts`), { force: true });
}
