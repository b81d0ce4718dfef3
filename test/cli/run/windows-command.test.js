// What Wine cannot show of finding a command on Windows. test/package/windows.test.js has the rest.
const fs = require('node:fs');
const path = require('node:path');
const { runNode, temporaryDirectory } = require('../../support/process');

const directory = temporaryDirectory();

async function shellFor(name, folders) {
  const program = `Object.defineProperty(process, 'platform', { value: 'win32' });
    JSON.stringify(require('./dist/cli/run/windows-command').throughShell(['${name}']) ?? null)`;
  const PATH = folders.map((folder) => path.join(directory, folder)).join(path.delimiter);
  const { stdout, stderr } = await runNode(['-p', program], { env: { PATH, PATHEXT: '.exe:.cmd' } });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

// A link to itself stands for an app execution alias: it is there, and stat() fails on it with an error other than ENOENT.
beforeAll(() => {
  for (const folder of ['store', 'scripts']) fs.mkdirSync(path.join(directory, folder));
  fs.symlinkSync('python.exe', path.join(directory, 'store/python.exe'));
  fs.symlinkSync('closed', path.join(directory, 'closed'));
  fs.writeFileSync(path.join(directory, 'scripts/python.cmd'), '');
});

test("the Store's python is started as it is, and not a script later in the path", async () => {
  expect(await shellFor('python', ['store', 'scripts'])).toBeNull();
});

test('a folder of the path that cannot be read is passed over', async () => {
  expect((await shellFor('python', ['closed', 'scripts'])).at(-1)).toContain('scripts/python.cmd');
});
