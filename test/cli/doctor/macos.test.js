// The advice about a missing loader on macOS, which drops DYLD_* variables whenever it starts a program of its own.
const { cli, runNode } = require('../../support/process');

test('each command of the advice sets the variable right before node', async () => {
  const { stdout } = await runNode([
    '-p',
    `const { noLoader } = require('./dist/sources/native/diagnose');
    Object.defineProperty(process, 'platform', { value: 'darwin' });
    noLoader('not found')`,
  ]);
  const variable = 'DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"';
  expect(stdout).toContain(`gpu-tracer run -- env ${variable} node app.js`);
  expect(stdout).toContain(`${variable} node "${cli}" doctor`);
});
