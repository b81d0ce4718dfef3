// The manual's jobs for GitHub Actions.
const fs = require('node:fs');
const path = require('node:path');
const { blocksOf } = require('../docs/support/markdown');
const { condaPrefix, swiftShader } = require('../support/drivers');
const { cli, root, run, temporaryDirectory } = require('../support/process');
const { simulated } = require('../support/simulated/driver');

const cwd = temporaryDirectory();
const [timesJob, countsJob] = ['benchmarking', 'counts'].map(
  (page) => blocksOf(`docs/guides/${page}.md`).find(({ language }) => language === 'yaml').code,
);

/** Runs a job's last step on two checkouts, which `fill` completes. */
async function runLastStep(job, driver, fill) {
  const folder = fs.mkdtempSync(path.join(cwd, 'job-'));
  for (const side of ['before', 'after']) {
    fs.mkdirSync(path.join(folder, side, 'node_modules/.bin'), { recursive: true });
    fs.symlinkSync(cli, path.join(folder, side, 'node_modules/.bin/gpu-tracer'));
    fill(path.join(folder, side), side === 'after');
  }
  // npm does this when it installs.
  fs.chmodSync(cli, 0o755);
  const summary = path.join(folder, 'summary.md');
  const options = { cwd: folder, env: { ...driver, GITHUB_STEP_SUMMARY: summary } };
  // These are the options that "shell: bash" gives.
  const step = await run('bash', ['-e', '-o', 'pipefail', '-c', job.split('run: |')[1]], options);
  return { ...step, summary: fs.readFileSync(summary, 'utf8') };
}

test.each([timesJob, countsJob])('actionlint accepts job %#', async (code) => {
  const linted = await run(path.join(condaPrefix, 'bin/actionlint'), ['-'], { cwd, input: code });
  expect(linted).toMatchObject({ status: 0, stdout: '' });
});

test('the job for times fails for a slower program, and writes the summary', async () => {
  const step = await runLastStep(timesJob, simulated(), (folder, isAfter) =>
    fs.writeFileSync(
      path.join(folder, 'bench.mjs'),
      `import vulkan from ${JSON.stringify(require.resolve('../support/vulkan'))};
      const gpu = new vulkan.Device();
      gpu.run((commands) => commands.dispatch(${isAfter ? 2e5 : 1e5}, 1, 'blur'));
      gpu.destroy();`,
    ),
  );
  expect(step).toMatchObject({
    status: 1,
    stderr: '',
    summary: expect.stringContaining('| all GPU time | **slower** |'),
  });
});

test('the job for counts fails on SwiftShader for a program that builds its pipelines again', async () => {
  const step = await runLastStep(countsJob, swiftShader(), (folder, isAfter) => {
    fs.copyFileSync(
      path.join(root, `examples/start/${isAfter ? 'slow' : 'fast'}.mjs`),
      path.join(folder, 'app.mjs'),
    );
    fs.symlinkSync(path.join(root, 'examples/node_modules/webgpu'), path.join(folder, 'node_modules/webgpu'));
  });
  expect(step).toMatchObject({
    status: 1,
    stderr: '',
    summary: expect.stringContaining('| pipelines | **grew** | 1 | 40 |'),
  });
});
