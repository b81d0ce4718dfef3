// The job for GitHub Actions in docs/guides/benchmarking.md.
const fs = require('node:fs');
const path = require('node:path');
const { blocksOf } = require('../docs/support/markdown');
const { condaPrefix } = require('../support/drivers');
const { cli, run, temporaryDirectory } = require('../support/process');
const { simulated } = require('../support/simulated/driver');

const cwd = temporaryDirectory();
const { code } = blocksOf('docs/guides/benchmarking.md').find(({ language }) => language === 'yaml');

test('actionlint accepts it', async () => {
  const linted = await run(path.join(condaPrefix, 'bin/actionlint'), ['-'], { cwd, input: code });
  expect(linted).toMatchObject({ status: 0, stdout: '' });
});

test('its last step fails for a slower program, and writes the summary', async () => {
  for (const [side, ns] of Object.entries({ before: 1e5, after: 2e5 })) {
    fs.mkdirSync(path.join(cwd, side, 'node_modules/.bin'), { recursive: true });
    fs.symlinkSync(cli, path.join(cwd, side, 'node_modules/.bin/gpu-tracer'));
    fs.writeFileSync(
      path.join(cwd, side, 'bench.mjs'),
      `import vulkan from ${JSON.stringify(require.resolve('../support/vulkan'))};
      const gpu = new vulkan.Device();
      gpu.run((commands) => commands.dispatch(${ns}, 1, 'blur'));
      gpu.destroy();`,
    );
  }
  // npm does this when it installs.
  fs.chmodSync(cli, 0o755);
  const summary = path.join(cwd, 'summary.md');
  const env = { ...simulated(), GITHUB_STEP_SUMMARY: summary };
  // These are the options that "shell: bash" gives.
  const step = await run('bash', ['-e', '-o', 'pipefail', '-c', code.split('run: |')[1]], { cwd, env });
  expect(step).toMatchObject({ status: 1, stderr: '' });
  expect(fs.readFileSync(summary, 'utf8')).toContain('| all GPU time | **slower** |');
});
