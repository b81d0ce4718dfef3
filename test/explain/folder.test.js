// A saved capture. test/fixtures/v1.capture is the scenario "textures", as version 1 saved it.
const fs = require('node:fs');
const path = require('node:path');
const { newProject, programOf } = require('../support/explain/run');
const { root } = require('../support/process');

function projectWithFixture() {
  const project = newProject();
  fs.cpSync(path.join(root, 'test/fixtures/v1.capture'), project.path('kept'), { recursive: true });
  return project;
}

const edit = (project, file, change) =>
  project.write(file, change(fs.readFileSync(project.path(file), 'utf8')));

test('version 1 opens whole, also with the line ends of Windows', async () => {
  const project = projectWithFixture();
  for (const file of ['kept/capture.json', 'kept/kernel.wgsl'])
    edit(project, file, (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`);
  expect(await project.json(['explain', 'kept'])).toMatchObject({
    name: 'textures',
    outputs: expect.stringMatching(/same|close/),
    counts: { invocations: 32, flops: 192, bytesWritten: 128, textureReads: 64, textureWrites: 32 },
  });
});

test('an edited kernel is explained in place of the original, as text in HTML', async () => {
  const project = projectWithFixture();
  edit(project, 'kept/kernel.wgsl', (code) =>
    code.replace('value.g;', '2 * value.g; // </td><script>\x1b[2J'),
  );
  const { stdout } = await project.run(['explain', 'kept', '-o', 'report.html']);
  expect(stdout).toMatch(
    /Its outputs are not the original's[^]*224 flops[^]*Warning: The edited kernel's outputs are not the original's: output differs/,
  );
  const html = fs.readFileSync(project.path('report.html'), 'utf8');
  expect(html).toContain('2 * value.g; // &#60;/td&#62;&#60;script&#62;\\x1b[2J');
  expect(stdout + html).not.toContain('\x1b');
});

test.each([
  [
    'a newer version',
    'capture.json',
    (text) => text.replace('"version": 1', '"version": 2'),
    /has version 2.*Update gpu-tracer/,
  ],
  [
    'a manifest that is cut short',
    'capture.json',
    (text) => text.slice(0, 200),
    /damaged: capture\.json is not JSON/,
  ],
  ['a missing field', 'capture.json', (text) => text.replace('"bindings"', '"other"'), /damaged: "bindings"/],
  [
    'a size past the limit',
    'capture.json',
    (text) => text.replace('"bytes": 1024', '"bytes": 4e9'),
    /past the limit of 1\.00 GiB/,
  ],
  [
    'data that is cut short',
    '1.before.bin',
    () => '',
    /1\.before\.bin is missing, or does not have 1,024 bytes/,
  ],
])('%s is refused', async (_, file, change, message) => {
  const project = projectWithFixture();
  edit(project, `kept/${file}`, change);
  expect(await project.run(['explain', 'kept'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test('without the webgpu package, it says what to install', async () => {
  const project = projectWithFixture();
  fs.rmSync(project.path('node_modules'));
  expect((await project.run(['explain', 'kept'])).stderr).toMatch(/npm install webgpu/);
});

test("--save replaces an earlier capture, and never the user's own work", async () => {
  const project = projectWithFixture();
  const save = (folder) =>
    project.run(['explain', 'plain', '--save', folder, '--', ...programOf('scenarios.mjs', 'plain')]);
  project.write('kept/mine.wgsl', '');
  expect((await save('kept')).status).toBe(0);
  expect(fs.readdirSync(project.path('kept'))).toEqual([
    '0.after.bin',
    '0.before.bin',
    'capture.json',
    'kernel.wgsl',
    'mine.wgsl',
  ]);
  edit(project, 'kept/kernel.wgsl', (code) => `${code} // mine`);
  expect(await save('kept')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/has been edited/),
  });
  expect(await save('.')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/is not empty/),
  });
});
