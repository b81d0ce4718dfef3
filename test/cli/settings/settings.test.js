const fs = require('node:fs');
const path = require('node:path');
const { resolveSettings } = require('../../../dist/cli/settings/resolve');
const { ENTRIES, flagOf } = require('../../../dist/cli/settings/table');
const { PAGE, settingsRows } = require('../../../scripts/settings-doc');
const { runCli } = require('../../support/process');
const { newFolder, program, traceRun } = require('../../support/run/run');

function configFile(contents) {
  const file = path.join(newFolder(), 'config.json');
  fs.writeFileSync(file, contents);
  return file;
}

const fromConfig = (contents) => resolveSettings({ config: [configFile(contents)] }, {}, () => {});

test('a flag beats a variable, which beats the config file', async () => {
  const config = configFile('{ "output": "from-file", "detail": "draw", "delay": "1h" }');
  const env = { GPU_TRACER_CONFIG: config, GPU_TRACER_DETAIL: 'submit', GPU_TRACER_DELAY: '2h' };
  const run = await traceRun(program('work:blur'), { output: [], flags: ['--delay', '0'], env });
  expect((await run.read(path.join(run.cwd, 'from-file'))).zones).toMatchObject([{ kind: 'submit' }]);
});

const WRITTEN = `{
  // a comment with "quotes", and a comma,
  "output": "http://a/*b*/, }", /* another
  */ "counters": ["power", "Energy",],
  "maxSize": "1.5 MiB",
}
`.replaceAll('\n', '\r\n');

test.each([
  ['UTF-8', Buffer.from(WRITTEN)],
  ['UTF-8 with a byte-order mark', Buffer.from(`\ufeff${WRITTEN}`)],
  ['UTF-16', Buffer.from(`\ufeff${WRITTEN}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${WRITTEN}`, 'utf16le').swap16()],
])('a config file in %s may have CRLF, comments and trailing commas', (_, bytes) => {
  expect(fromConfig(bytes)).toMatchObject({
    output: 'http://a/*b*/, }',
    counters: ['power', 'energy'],
    maxSize: 1_572_864,
  });
});

test.each([
  [
    { delay: 2.5, duration: '500ms' },
    { delay: 2.5, duration: 0.5 },
  ],
  [
    { maxSize: '2GB', counterRate: '50 Hz' },
    { maxSize: 2e9, counterRate: 50 },
  ],
  [
    { counters: 'clock, fan', names: 'off' },
    { counters: ['clock', 'fan'], names: false },
  ],
  [{ tracy: 0 }, { tracy: 0 }],
  [{}, { tracy: false, counters: [], names: true, detail: 'dispatch', delay: undefined }],
])('%j is understood', (config, expected) => {
  expect(fromConfig(JSON.stringify(config))).toMatchObject(expected);
});

test.each([
  ['{ "detial": "draw" }', /no setting "detial" in .*config.json. Did you mean "detail"/],
  ['{ "max-size": 1e6 }', /Did you mean "maxSize"/],
  ['{ "detail": "dispach" }', /"detail" in .*config.json cannot be "dispach". Did you mean "dispatch"/],
  ['{ "counters": ["powr"] }', /Did you mean "power"/],
  ['{ "delay": "1,5" }', /"delay" .* Give a time/],
  ['{ "delay": null }', /"delay" .* Give a time/],
  ['{ "duration": 0 }', /above 0/],
  ['{ "maxSize": 100 }', /64kB or more/],
  ['{ "output": "C:\\temp" }', /Give the path/],
  ['{ "delay": 1, "delay": 2 }', /"delay" is given twice/],
  ['{\n"delay": 1\n"duration": 2 }', /not JSON \(line 3: /],
  ['[]', /must hold one object/],
])('the config %s is refused', (contents, message) => {
  expect(() => fromConfig(contents)).toThrow(message);
});

test.each([
  [['--dealy=1'], {}, /no flag --dealy. Did you mean "--delay"/],
  [['--no-name'], {}, /Did you mean "--no-names"/],
  [['--keep=newest'], {}, /Add --max-size/],
  [['-c', 'missing.json'], {}, /Cannot use the config file missing.json/],
  [[], { GPU_TRACER_DETIAL: 'draw' }, /no variable GPU_TRACER_DETIAL. Did you mean GPU_TRACER_DETAIL/],
  [[], { GPU_TRACER_KEEP: 'newst' }, /GPU_TRACER_KEEP cannot be "newst". Did you mean "newest"/],
])('%j with %j is refused before the command starts', async (flags, env, message) => {
  const run = await traceRun(['echo', 'started'], { flags, env });
  expect(run).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('0 and 1 in a variable are off and on, and a stranger is only remarked on', () => {
  const warn = jest.fn();
  const env = { GPU_TRACER_TRACY: '0', GPU_TRACER_CONSOLE: '1', GPU_TRACER_SANITIZE: 'x' };
  expect(resolveSettings({}, env, warn)).toMatchObject({ tracy: false, console: true });
  expect(warn.mock.calls).toEqual([[expect.stringContaining('GPU_TRACER_SANITIZE')]]);
});

test('--help and the docs show every setting', async () => {
  const { stdout } = await runCli(['run', '--help']);
  for (const [key, { help }] of ENTRIES) {
    expect(stdout.split('\n').find((line) => line.includes(help))).toContain(flagOf(key));
  }
  expect(fs.readFileSync(PAGE, 'utf8').replace(/ +/g, ' ')).toContain(settingsRows());
});
