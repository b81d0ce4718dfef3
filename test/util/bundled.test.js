// The libraries that the build bundles into dist/, and what importing the package loads.
const fs = require('node:fs');
const path = require('node:path');
const { root, runNode, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();

test('importing the package loads four of its files and no library', async () => {
  const program = "require('./dist'); console.log(JSON.stringify(Object.keys(require.cache)))";
  const { stdout } = await runNode(['-e', program], { cwd: root });
  expect(JSON.parse(stdout).map((file) => path.relative(root, file))).toEqual([
    'dist/index.js',
    'dist/util/check-bundle.js',
    'dist/util/errors.js',
    'dist/sources/webgpu/dawn-flags.js',
  ]);
});

test("the HTML report's script carries the licence of Preact", () => {
  const script = fs.readFileSync(path.join(root, 'dist/outputs/html/viewer.js'), 'utf8');
  expect(script).toMatch(/\/\*! preact [^*]+Copyright[^*]+Permission is/);
});

test.each([
  ['string-width', "stringWidth('漢字')", '4'],
  ['jsonc-parser', "parseTree('[] // empty').type", 'array'],
])('%s works away from node_modules, and carries its licence', async (name, call, expected) => {
  const copy = path.join(directory, `${name}.js`);
  fs.copyFileSync(path.join(root, `dist/util/bundled/${name}.js`), copy);
  const { stdout } = await runNode(['-p', `String(require('./${name}').${call})`], { cwd: directory });
  expect(stdout.trim()).toBe(expected);
  expect(fs.readFileSync(copy, 'utf8')).toMatch(new RegExp(`/\\*! ${name} [^*]+Copyright[^*]+Permission is`));
});
