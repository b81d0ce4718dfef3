// What `gpu-tracer` says about itself.
const { version } = require('gpu-tracer/package.json');
const { Project } = require('./support/project');

const project = new Project();
const COMMANDS = ['run', 'report', 'tracy', 'diff', 'doctor'];

test('--version prints the version', async () => {
  expect((await project.run(['--version'])).stdout).toBe(`${version}\n`);
});

test.each(['--help', '-h', 'help'])('%s lists the commands', async (word) => {
  const { stdout } = await project.run([word]);
  expect(COMMANDS.filter((command) => stdout.includes(`gpu-tracer ${command}`))).toEqual(COMMANDS);
});

test.each(COMMANDS)('%s has its own help', async (command) => {
  for (const flag of ['--help', '-h'])
    expect((await project.run([command, flag])).stdout).toContain(`Usage: gpu-tracer ${command}`);
});

test.each([[[]], [['frobnicate']], [['report', '--frobnicate']]])('%j ends with status 2', async (args) => {
  expect(await project.start(args).done).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('gpu-tracer'),
  });
});
