// `gpu-tracer diff`.
const path = require('node:path');
const { Project } = require('./support/project');

const project = new Project();
const diff = (...args) => project.start(['diff', ...args]).done;
const TRACES = ['before.gputrace', 'after.gputrace'];

beforeAll(() => Promise.all([project.trace(TRACES[0], 'before'), project.trace(TRACES[1], 'after')]));

test('the JSON has every field, and a slower kernel gives the exit status 1', async () => {
  const { status, stdout } = await diff(...TRACES, '--format', 'json');
  const figures = (medianNs) => ({ medianNs: expect.closeTo(medianNs), count: 20 });
  const ratio = expect.closeTo(1.1);
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'slower',
    thresholdPercent: 1.5,
    rows: [
      {
        name: 'blur',
        kind: 'dispatch',
        verdict: 'slower',
        ratio,
        interval: [ratio, ratio],
        before: figures(10_000),
        after: figures(11_000),
      },
    ],
    added: [{ name: 'new', kind: 'dispatch', ...figures(11_000) }],
    missing: [{ name: 'old', kind: 'dispatch', ...figures(10_000) }],
    warnings: [],
  });
});

test.each([
  [[], 1, /^blur +slower/m],
  [['--format', 'table', '--threshold', '20'], 0, /^blur +same/m],
  [['--format', 'markdown'], 1, /^\| blur \| \*\*slower\*\* \|/m],
])('with the flags %j it exits with %i', async (flags, status, pattern) => {
  expect(await diff(...TRACES, ...flags)).toMatchObject({ status, stdout: expect.stringMatching(pattern) });
});

test('a malformed file of measurements ends it with status 2', async () => {
  project.write('bad.json', '{ "version": 1 }');
  expect(await diff('bad.json', 'bad.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('bad.json'),
  });
});

test('it reads the measurements that the first release saved, alone or in an array', async () => {
  const file = path.join(__dirname, '../fixtures/v1.measurement.json');
  const [saved] = [require(file)].flat();
  project.write('before.json', JSON.stringify(saved));
  project.write('after.json', JSON.stringify([{ ...saved, samplesNs: saved.samplesNs.map((ns) => ns / 2) }]));
  const { status, stdout } = await diff('before.json', 'after.json', '--format=json');
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'faster',
    rows: [{ name: saved.name, ratio: expect.closeTo(0.5) }],
  });
});
