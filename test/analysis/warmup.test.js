const { MS, refusal, reportOf, submit, trace } = require('../support/outputs/timed-work');
const { runCli } = require('../support/process');

/** The activity of a host span that creates a pipeline. */
const COMPILE = 2;

/** A submit every 100 ms. Each is a list of kernels, and a kernel that is only a name takes 1 ms. */
function program(app, submits, startMs = 0) {
  submits.forEach((kernels, index) =>
    submit(
      app,
      startMs + 100 * index,
      kernels.map((kernel) => (Array.isArray(kernel) ? kernel : [kernel, 1])),
    ),
  );
}
const times = (count, ...submits) => Array(count).fill(submits).flat();
const afterWarmup = (fill, options) => reportOf(trace(fill, options), '--skip-warmup');

test.each([
  ['the first prediction', times(5, ['conv', 'pool']), 1],
  [
    'the loading, the prompt and the first token',
    [...times(30, [['upload', 1, 'copy']]), ['prompt', 'norm'], ...times(9, ['decode', 'norm'])],
    32,
  ],
  ['all of a first iteration of many submits', times(4, ...times(20, ['layer']), ['logits']), 21],
  ['slow runs after the first', [[['blur', 50]], [['blur', 40]], ...times(9, ['blur'])], 2],
  ['no kernel that runs only once', [['step'], ['step'], ['check'], ...times(9, ['step'])], 1],
  [
    'no rare kernel after the program has settled',
    times(2, ...times(50, ['step']), ['rare'], ...times(20, ['step'])),
    1,
  ],
  ['no kernel that comes much later', [...times(30, ['walk']), ...times(70, ['walk', 'swim'])], 1],
])('the warm-up holds %s', async (_, submits, skipped) => {
  const { counts, found } = await afterWarmup((app) => program(app, submits));
  expect(counts.submit).toBe(submits.length - skipped);
  expect(found('part')).toMatchObject([{ fromNs: 100 * skipped * MS }]);
});

test('with frames it ends with a frame, and tells of later first runs', async () => {
  const { found } = await afterWarmup((app) => {
    for (let frame = 0; frame < 40; frame++) {
      const effects = [...(frame >= 2 ? ['shadow'] : []), ...(frame >= 15 ? ['rain'] : [])];
      program(app, [['draw', ...effects], ['draw']], 200 * frame);
      app.frame((200 * frame + 150) * MS);
    }
  });
  expect(found('part')[0].message).toContain(
    'all before frame 3, at 550 ms, with the first runs of 2 kernels. The part still holds the first run of 1 kernel',
  );
  expect(found('frames')).toMatchObject([{ count: 37 }]);
});

test('each process has its own', async () => {
  const { counts, found } = await afterWarmup((app, add) => {
    program(app, times(5, ['first']));
    program(add({ pid: 200 }), times(5, ['second']), 1000);
  });
  expect(counts).toMatchObject({ first: 4, second: 4 });
  expect(found('part')[0].message).toContain('The warm-up of pid 200 is skipped: all before 1.1 s');
});

test('without kernels it goes by the creation of pipelines, and says that it guesses', async () => {
  const { counts, found } = await afterWarmup(
    (app) => {
      app.thread(1, 'main');
      for (let i = 0; i < 30; i++) {
        const start = 100 * i * MS;
        if (i === 12 || i === 14)
          app.hostSpan({
            thread: 1,
            name: 'vkCreateComputePipelines',
            attributes: { activity: COMPILE },
            start: start - 50 * MS,
            end: start - MS,
          });
        app.submit({ start, end: start + MS });
      }
    },
    { detail: 'submit' },
  );
  expect(counts.submit).toBe(15);
  expect(found('part')[0].message).toContain('That is a guess');
});

test('a program that repeats nothing is refused', async () => {
  const once = trace((app) => program(app, [['a'], ['b']]));
  expect(await runCli(['report', once, '--skip-warmup'])).toMatchObject(
    refusal('nothing follows the warm-up'),
  );
});
