// The type declarations still accept a program that uses every exported type.
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('../support/process');
const { Project } = require('./support/project');

test('support/types.mts compiles, as an ES module and as CommonJS', async () => {
  const project = new Project();
  const files = ['types.mts', 'types.cts'];
  for (const file of files) fs.copyFileSync(path.join(__dirname, 'support/types.mts'), project.path(file));
  for (const scope of ['@types', '@opentelemetry'])
    fs.symlinkSync(path.join(root, 'node_modules', scope), project.path(`node_modules/${scope}`));
  const flags = '--noEmit --strict --skipLibCheck --module node16 --target es2022 --lib es2022 --types node';
  const tsc = require.resolve('typescript/bin/tsc');
  expect(await project.startNode([tsc, ...flags.split(' '), ...files]).done).toMatchObject({
    stdout: '',
    status: 0,
  });
});
