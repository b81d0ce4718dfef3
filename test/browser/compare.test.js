// `compare URL URL`.
const { browserFlags, UNTIL_DONE } = require('../support/pages/run');
const { KIT_FOLDER } = require('../support/pages/scenes');
const { pageWith, useSite } = require('../support/pages/site');
const { runCli } = require('../support/process');

/** `work()` submits as many dispatches as the query says, each with the query's number of rounds. */
const START = `import { openDevice } from '/kit.mjs';
  const { dispatches = 1, rounds = 100 } = Object.fromEntries(new URLSearchParams(location.search));
  const kit = await openDevice(navigator.gpu);
  const blur = kit.kernel('blur', { rounds });
  const work = () => (kit.run(...Array(+dispatches).fill(blur)), kit.device.queue.onSubmittedWorkDone());`;

const url = useSite(KIT_FOLDER, {
  finishes: pageWith(`${START} for (let i = 0; i < 10; i++) await work(); document.title = 'done';`),
  animates: pageWith(
    `${START} requestAnimationFrame(function draw() { work(); requestAnimationFrame(draw); });`,
  ),
  idle: pageWith("document.title = 'done';"),
  throws: pageWith(`${START} await work(); throw new Error('no model');`),
});

async function compare(before, after, ...flags) {
  const result = await runCli([
    'compare',
    ...browserFlags(),
    '--format=json',
    ...flags,
    url(before),
    url(after),
  ]);
  return { ...result, diff: result.stdout && JSON.parse(result.stdout) };
}

const countOf = ({ counts }, wanted) => counts.find(({ name }) => name === wanted);

test('a page that finishes is compared whole, with no flag to say when it has', async () => {
  const { status, diff } = await compare('finishes', 'finishes?dispatches=2', '--counts', '--runs=1');
  expect([status, diff.per]).toEqual([1, 'program']);
  expect(countOf(diff, 'dispatches')).toMatchObject({ before: [10, 10], after: [20, 20] });
});

test('a page that animates for ever is compared by its frames, and does not differ from itself', async () => {
  const { status, diff } = await compare('animates', 'animates', '--counts', '--runs=1');
  expect([status, diff.per, diff.verdict]).toEqual([0, 'frame', 'same']);
  expect(countOf(diff, 'dispatches')).toMatchObject({ before: [1, 1], after: [1, 1] });
});

test('the whole of a page that was cut short is not compared', async () => {
  const flags = ['--per=program', '--duration=3', '--runs=1', '--warmup=0'];
  expect(await compare('animates', 'animates', ...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('was ended while it still drew frames'),
  });
});

test("a slower kernel is found, and the time that passed is the work's and not the browser's", async () => {
  const after = 'finishes?rounds=3000000&key=SECRET';
  const { status, diff, stdout } = await compare('finishes', after, UNTIL_DONE, '--runs=4', '--warmup=0');
  expect([status, diff.total.verdict, diff.elapsed.of]).toEqual([1, 'slower', 'work']);
  expect(stdout).not.toContain('SECRET');
});

test.each([
  ['missing.html', 'status 404'],
  ['idle', 'requested no WebGPU device'],
  ['throws', 'no model'],
])('the page %s is an error with its cause', async (name, cause) => {
  const { status, stderr } = await compare(
    name,
    'finishes',
    ...(name === 'idle' ? [UNTIL_DONE] : []),
    '--counts',
  );
  expect(status).toBe(2);
  expect(stderr).toContain(`${url(name)} (before) cannot be compared.`);
  expect(stderr).toContain(cause);
});

test.each([
  [['http://127.0.0.1:1/', 'node app.js'], 'Name two of one kind'],
  [['--until=true', 'node a.js', 'node b.js'], '--until is for a page'],
])('%j is refused', async (args, message) => {
  expect(await runCli(['compare', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
