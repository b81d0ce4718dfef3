// Packs a fresh dist/ and whatever prebuilds/ holds into the tarball that is published.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const ts = require('typescript');
const manifest = require('../package.json');
const { fail, root, run, say } = require('./support/shell');

const MAX_BYTES = 5e6;

/** Removes the declarations that no entry point of the package leads to. */
function removePrivateDeclarations(folder) {
  const entries = JSON.stringify(manifest.exports)
    .match(/dist\/[^"]*\.js/g)
    .map((file) => path.join(folder, file.replace(/\.js$/, '.d.ts')));
  const program = ts.createProgram(entries, { module: ts.ModuleKind.Node16, noLib: true, types: [] });
  for (const name of fs.readdirSync(path.join(folder, 'dist'), { recursive: true })) {
    const file = path.join(folder, 'dist', name);
    if (name.endsWith('.d.ts') && !program.getSourceFile(file)) fs.rmSync(file);
  }
}

const prebuilds = path.join(root, 'prebuilds');
if (!fs.existsSync(prebuilds)) fail('there are no prebuilds. Run `npm run package`.');
// The compiler leaves behind the output of sources that are gone.
fs.rmSync(path.join(root, 'dist'), { recursive: true, force: true });
run('npm', ['run', '--silent', 'build:lib']);

// It is packed from a copy whose only script is the one that users need. npm warns everyone who installs a package
// with a `prepare` script, which is there only for an install from git.
const copy = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-pack-'));
process.on('exit', () => fs.rmSync(copy, { recursive: true }));
const shipped = ['README.md', 'LICENSE', ...manifest.files.map((entry) => entry.split('/')[0])];
for (const entry of fs.readdirSync(root).filter((each) => shipped.includes(each))) {
  fs.cpSync(path.join(root, entry), path.join(copy, entry), { recursive: true });
}
removePrivateDeclarations(copy);
const scripts = { 'build:source': manifest.scripts['build:source'] };
const published = { ...manifest, scripts, devDependencies: undefined };
fs.writeFileSync(path.join(copy, 'package.json'), `${JSON.stringify(published, null, 2)}\n`);
run('npm', ['pack', '--silent', '--pack-destination', root, copy], {
  stdio: ['ignore', 'ignore', 'inherit'],
});

const filename = `${manifest.name}-${manifest.version}.tgz`;
const { size } = fs.statSync(path.join(root, filename));
say(`${filename}: ${(size / 1e6).toFixed(2)} MB, for ${fs.readdirSync(prebuilds).join(', ')}`);
if (size >= MAX_BYTES) fail(`the tarball must stay under ${MAX_BYTES / 1e6} MB.`);
