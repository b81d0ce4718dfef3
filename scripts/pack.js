// Packs a fresh dist/ and whatever prebuilds/ holds into the tarball that is published.
const fs = require('node:fs');
const path = require('node:path');
const { name, version } = require('../package.json');
const { fail, root, run, say } = require('./support/shell');

const MAX_BYTES = 5e6;

const prebuilds = path.join(root, 'prebuilds');
if (!fs.existsSync(prebuilds)) fail('there are no prebuilds. Run `npm run package`.');
// The compiler leaves behind the output of sources that are gone.
fs.rmSync(path.join(root, 'dist'), { recursive: true, force: true });
run('npm', ['run', '--silent', 'build:lib']);

run('npm', ['pack', '--silent', '--ignore-scripts'], { stdio: ['ignore', 'ignore', 'inherit'] });
const filename = `${name}-${version}.tgz`;
const { size } = fs.statSync(path.join(root, filename));
say(`${filename}: ${(size / 1e6).toFixed(2)} MB, for ${fs.readdirSync(prebuilds).join(', ')}`);
if (size >= MAX_BYTES) fail(`the tarball must stay under ${MAX_BYTES / 1e6} MB.`);
