// What `gpu-tracer run` prints at its end, for reports that are hard to fit.
const path = require('node:path');
const { openTrace } = require('../..');
const { formatFirstScreen } = require('../../dist/outputs/first-screen/screen');
const { heightOf, PLAIN } = require('../../dist/outputs/terminal');
const { displayWidth } = require('../../dist/util/display-width');
const { lavapipe } = require('../support/drivers');
const { cli, run, temporaryDirectory } = require('../support/process');
const { line } = require('../support/run/run');
const { writeLongTrace } = require('../support/outputs/traces');

const directory = temporaryDirectory();
const AROUND = {
  width: 100,
  style: PLAIN,
  isLog: false,
  ownWarnings: [],
  footer: ['Next: view', 'The trace is here'],
};

let report;
beforeAll(async () => {
  report = await (await openTrace(writeLongTrace(path.join(directory, 'long.gputrace'), 2000))).report();
});

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const entry = (i) => ({
  type: 'leak',
  message: `${i} ${'緩衝'.repeat(20)}are never destroyed`,
  remedy: 'Destroy them. '.repeat(10),
  gainNs: 1e9 - i,
  file: `/app/${'long'.repeat(30)}.mjs`,
  line: 12,
});
const warning = (i) => `Work of sort ${i} is missing. ${'Here is why, at length. '.repeat(12)}`;

test.each([72, 100])(
  'much advice and many warnings fit 24 lines of %i columns, and the rest is counted',
  (width) => {
    const screen = formatFirstScreen(
      { ...report, advice: many(20, entry), warnings: many(20, warning) },
      { ...AROUND, width },
    );
    const lines = screen.trimEnd().split('\n');
    expect(lines.length).toBeLessThan(24);
    expect(Math.max(...lines.map(displayWidth))).toBeLessThanOrEqual(width);
    const [entries, warnings] = [/:12$/gm, /^Warning: Work of sort \d+ is missing\.$/gm].map(
      (each) => screen.match(each).length,
    );
    expect(screen).toContain(`The report has ${20 - entries} more.`);
    expect(screen).toContain(`The report has ${20 - warnings} more warnings.`);
  },
);

test('a warning is whole if there is room, and in a log it is one line', () => {
  const screen = formatFirstScreen({ ...report, warnings: [warning(1)] }, { ...AROUND, isLog: true });
  expect(screen).toContain(`\nWarning: ${warning(1)}\n`);
  expect(heightOf(screen, 100)).toBeLessThan(24);
});

test('a warning that no report can show is never cut', () => {
  const ownWarnings = many(8, warning);
  const screen = formatFirstScreen(report, { ...AROUND, isLog: true, ownWarnings });
  for (const text of ownWarnings) expect(screen).toContain(text);
});

test('a terminal gets colour unless NO_COLOR is set, and a name cannot control it', async () => {
  const command = `'${process.execPath}' '${cli}' run -o app.gputrace -- ${line('work:a\x1b[2Jb:200')}`;
  const onTerminal = async (env) => {
    const options = {
      cwd: directory,
      env: {
        ...lavapipe(),
        TERM: 'xterm',
        CI: undefined,
        NO_COLOR: undefined,
        FORCE_COLOR: undefined,
        ...env,
      },
    };
    return (
      await run('python3', ['-c', 'import pty, sys; pty.spawn(["sh", "-c", sys.argv[1]])', command], options)
    ).stdout;
  };
  const [colored, plain] = [await onTerminal(), await onTerminal({ NO_COLOR: '1' })];
  expect(colored).toContain('\x1b[1mNext:\x1b[0m');
  expect(colored).toContain('a\\x1b[2Jb');
  expect(colored).not.toContain('\x1b[2J');
  expect(colored).toContain('Reading the trace…\r\x1b[K');
  expect(plain).toContain('\nNext: ');
});
