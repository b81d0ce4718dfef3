// The script with which the release workflow tries the package on each system.
const fs = require('node:fs');
const path = require('node:path');
const { createProject } = require('../docs/support/project');
const { root, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();

test('it traces its WebGPU program by both sources', async () => {
  const project = createProject(directory);
  project.write('try-package.mjs', fs.readFileSync(path.join(root, 'scripts/try-package.mjs')));
  const { status, stderr } = await project.run('node', 'try-package.mjs');
  expect([status, stderr.match(/^tried +dispatch +5 /gm)?.length]).toEqual([0, 2]);
});
