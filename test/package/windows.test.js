// Windows x64, under Wine: conda-forge's Node for Windows, a stand-in for the loader, and the simulated driver.
const fs = require('node:fs');
const path = require('node:path');
const { condaEnvironment } = require('../../scripts/support/conda');
const { installDebianPackages } = require('../../scripts/support/setup');
const { attempt } = require('../../scripts/support/shell');
const { countRounds } = require('../support/native-client');
const { root, run, temporaryDirectory } = require('../support/process');
const { readZones } = require('../support/trace');
const { Foreign } = require('./support/foreign');
const { foreignSuite } = require('./support/foreign-suite');
const { INSTALL_MS } = require('./support/project');

installDebianPackages({ wine: 'runs programs for Windows', wine64: "Wine's 64-bit part" });
const nodeExe = path.join(
  condaEnvironment('node-win-64', ['nodejs=22'], ['--platform', 'win-64']),
  'node.exe',
);

const wine = (command, ...args) => attempt(command, args, { env, stdio: 'ignore' });
// Registered first, so that Wine has let go of the directory when that is removed.
afterAll(() => [wine('wineserver', '--kill'), wine('wineserver', '--wait')]);
const directory = temporaryDirectory();
const env = {
  WINEPREFIX: path.join(directory, 'wine'),
  WINEDEBUG: '-all',
  WINEDLLOVERRIDES: 'vulkan-1=n;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=',
  LC_ALL: 'C.UTF-8',
};

/** Wine passes on Vulkan's variables only under a prefix, and its Node can write to a file but not to a Linux pipe. */
const THROUGH_FILES = `export WINEVK_DRIVER_FILES="$VK_DRIVER_FILES"
  out=$(mktemp) err=$(mktemp); wine "$@" </dev/null >$out 2>$err; status=$?
  cat $out; cat $err >&2; rm $out $err; exit $status`;
const inWine = (program) => ['sh', '-c', THROUGH_FILES, 'wine', program];
const windows = new Foreign(directory, 'win32-x64', {
  node: inWine(nodeExe),
  client: (program) => [`${program}.exe`],
  env,
});

let compile;
beforeAll(async () => {
  fs.mkdirSync(env.WINEPREFIX);
  wine('wineserver', '--persistent');
  expect(wine('wine', 'winecfg', '-v', 'win10')).toBe(0);
  compile = await windows.setUp('Windows', ['-static']);
  const loader = path.join(env.WINEPREFIX, 'drive_c/windows/system32/vulkan-1.dll');
  await compile('-shared', path.join(__dirname, 'support/loader.cc'), '-o', loader);
}, INSTALL_MS);

foreignSuite(windows);

const inFolder = (file) => path.join(windows.folder, file);

test('a new lock keeps two threads apart that reach it at once', async () => {
  const [source, program] = [
    path.join(__dirname, 'support/windows_locks.cc'),
    path.join(directory, 'locks.exe'),
  ];
  await compile('-std=c++17', '-O2', `-I${path.join(root, 'native')}`, source, '-o', program);
  expect(wine('wine', program)).toBe(0);
});

test('run follows a batch file to all its descendants, which append at once', async () => {
  const start = `require('child_process').spawn(process.argv[2], ['exit', '30'], { stdio: 'inherit' });`;
  fs.writeFileSync(inFolder('three.js'), start.repeat(3));
  fs.writeFileSync(inFolder('three.cmd'), `@"Z:${nodeExe}" three.js build\\Release\\vulkan_client.exe\r\n`);
  expect(await countRounds(await windows.trace('tree', ['three']))).toEqual({
    counts: { a: 90 },
    processes: 3,
  });
});

test("run hands a batch file its arguments, and returns the command's status", async () => {
  const words = ['plain', 'two words', 'a&b|c', 'back\\slash \\', ''];
  fs.writeFileSync(
    inFolder('echo.js'),
    'console.log(JSON.stringify(process.argv.slice(2))); process.exit(7);',
  );
  fs.writeFileSync(inFolder('words.cmd'), `@"Z:${nodeExe}" echo.js %*\r\n`);
  const { status, stdout } = await windows.cli(['run', '--', 'words', ...words]);
  expect(JSON.parse(stdout)).toEqual(words);
  expect(status).toBe(7);
});

test('run keeps the newest part of a trace within --max-size', async () => {
  const flags = ['--max-size', '64kB', '--keep', 'newest'];
  const trace = await windows.trace('newest', [...windows.client, 'exit', '1000'], { flags });
  expect(fs.statSync(trace).size).toBeLessThanOrEqual(64 * 1024);
  const { zones } = await readZones(trace);
  expect(zones.length).toBeGreaterThan(100);
  expect(zones.length).toBeLessThan(20_000);
});

test('the timer of --cpu interrupts a loop that never yields', async () => {
  const [command, ...args] = inWine(nodeExe);
  const script = `const calls = new Int32Array(new SharedArrayBuffer(4));
    require('./dist/sources/native/load').loadNative().addon.startInterruptingTimer(0, 1, () => Atomics.add(calls, 0, 1) + 1);
    while (Atomics.load(calls, 0) < 3) Date.now();
    'interrupted'`;
  const { stdout, status } = await run(command, [...args, '-p', script], { cwd: windows.folder, env });
  expect([stdout.trim(), status]).toEqual(['interrupted', 0]);
});

test('the addon loads in a program that is not called node.exe', async () => {
  fs.copyFileSync(nodeExe, inFolder('renamed.exe'));
  const [command, ...args] = inWine(inFolder('renamed.exe'));
  const script = "require('./dist').createGpuTracer().closeSync().length";
  const { stdout, status } = await run(command, [...args, '-p', script], { cwd: windows.folder, env });
  expect([stdout.trim(), status]).toEqual(['0', 0]);
});

test('the doctor knows that the loader refuses an administrator, as every user of Wine is', async () => {
  const { stdout, status } = await windows.cli(['doctor']);
  expect(stdout).toMatch(/runs\s+as\s+administrator/);
  expect(status).toBe(1);
});
