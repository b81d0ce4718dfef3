// The rules by which idle time gets its cause, on traces whose times are chosen.
const { analyse, gap } = require('../support/outputs/analyse');
const { ACTIVITY, HostTrace, ns } = require('../support/outputs/host-trace');

const STEP = { stack: ['main /app/app.mjs:1', 'step /app/app.mjs:10'], line: 12 };
const POLLING = { stack: ['processImmediate node:internal/timers:400'] };
const PROMISE = { name: 'mapAsync', async: 1 };

test.each([
  ['compile', 'compile', {}],
  ['upload', 'upload', {}],
  ['allocate', 'allocation', {}],
  ['display', 'display', {}],
  ['script', 'javascript', STEP],
  ['script', 'sleep', { stack: [...STEP.stack, 'readFileSync node:fs:400', 'read :0'] }],
  ['gc', 'gc', {}],
  ['idle', 'sleep', {}],
  ['runtime', 'unknown', {}],
  ['other', 'unknown', {}],
  ['tracer', 'tracer', {}],
  ['upload', 'unknown', { async: 1 }],
])('a span of %s makes the verdict %s', async (activity, cause, options) => {
  const { verdict, ms, idle } = await gap((host) => host.span(activity, 0.5, 11, options));
  expect(ms).toEqual({ gpu: 2, [cause]: 10 });
  expect(verdict).toMatchObject({ type: 'verdict', cause, share: 10 / 12 });
  expect(verdict.estimated ?? false).toBe(['javascript', 'gc', 'sleep', 'tracer'].includes(cause));
  expect(idle.longest).toMatchObject([{ afterNs: ns(1), cause }]);
});

test('time inside the calls that submit has its own cause', async () => {
  const { ms, verdict } = await analyse((host) =>
    host
      .work(0, 1)
      .span('submit', 2, 11)
      .app.submit({ start: ns(11), end: ns(12), submitted: ns(2) }),
  );
  expect(ms).toEqual({ gpu: 2, submit: 9, unknown: 1 });
  expect(verdict.message).toMatch(/while the driver submits.*put more work in each call/);
});

test('a call counts before the samples around it, and before the calls inside it', async () => {
  const { ms, verdict, javascript } = await gap((host) =>
    host
      .span('allocate', 3, 4)
      .span('upload', 2, 5, { name: 'writeBuffer', bytes: 3 << 20, stack: ['load /app/app.mjs:30'] })
      .span('script', 0, 9, STEP),
  );
  expect(ms).toEqual({ gpu: 2, upload: 3, javascript: 5, unknown: 2 });
  expect(verdict.message).toMatch(
    /about 42% of 12\.0 ms: 5\.00 ms in step \(app\.mjs:12\)\. To gain at most 5\.00 ms, /,
  );
  expect(javascript.functions).toEqual([
    { function: 'step', file: '/app/app.mjs', line: 10, hottestLine: 12, idleNs: ns(5), nativeNs: 0 },
  ]);
});

test("a library's function is named with the function of the program that led to it", async () => {
  const stack = [...STEP.stack, 'decode /app/node_modules/codec/index.js:70', 'now node:internal/perf:5'];
  const { verdict } = await gap((host) => host.span('script', 1, 11, { stack, line: 6 }));
  expect(verdict.message).toContain('in decode (index.js:70), called from step (app.mjs:10).');
});

test("time in an addon is said to be a function's native calls", async () => {
  const { verdict } = await gap((host) =>
    host.span('script', 1, 11, { stack: [...STEP.stack, '(native code) :0'] }),
  );
  expect(verdict.message).toContain('in the native calls of step (app.mjs:10).');
});

test('work that only runs beside the GPU is no cause', async () => {
  const { ms, verdict } = await analyse((host) =>
    host.work(0, 10).work(5, 20, { queue: 'second', name: 'sharpen' }).span('compile', 0, 20),
  );
  expect(ms).toEqual({ gpu: 20 });
  expect(verdict.message).toContain('100% of 20.0 ms: 15.0 ms in "sharpen"');
});

describe('a wait', () => {
  test('that is all but the whole of a short gap takes the rest too', async () => {
    const { ms, verdict } = await analyse((host) => {
      for (let at = 0; at < 10; at++) {
        host.work(at, at + 0.25).span('wait', at + 0.1, at + 0.8, { name: 'vkGetFenceStatus' });
        host.span('readback', at, at + 0.85, { ...PROMISE, stack: ['read /app/app.mjs:48'] });
      }
      host.span('script', 0, 10, STEP);
    });
    expect(ms).toEqual({ gpu: 2.5, readback: 6.75 });
    expect(verdict.message).toContain('9 calls of mapAsync (app.mjs:48)');
  });

  test('is not blamed for the code that follows it', async () => {
    const { ms } = await gap((host) => host.span('wait', 0, 1.5).span('script', 1.5, 11, STEP));
    expect(ms).toEqual({ gpu: 2, readback: 0.5, javascript: 9.5 });
  });

  test('that goes on long after the GPU has finished was for something else', async () => {
    expect((await gap((host) => host.span('wait', 0, 11))).ms).toEqual({ gpu: 2, unknown: 10 });
  });

  test("for a promise holds the runtime's polling, but not the program's code or a garbage collection", async () => {
    const { ms } = await analyse((host) =>
      host
        .work(0, 1)
        .work(5, 6)
        .span('readback', 0, 5, PROMISE)
        .span('script', 1, 3, POLLING)
        .span('gc', 3, 4)
        .span('script', 4, 5, STEP),
    );
    expect(ms).toEqual({ gpu: 2, readback: 2, javascript: 1, gc: 1 });
  });

  test('for a promise that settles late is not blamed without samples', async () => {
    const { ms, verdict } = await analyse((host) =>
      host.work(0, 1).work(5, 6).span('readback', 0, 5, PROMISE),
    );
    expect(ms).toEqual({ gpu: 2, unknown: 4 });
    expect(verdict.message).toContain('run --cpu');
  });
});

describe('another thread', () => {
  test.each([
    [10, { compile: 9, sleep: 1 }],
    [30, { sleep: 10 }],
  ])('that compiles until %d ms counts only if the next submit came after that', async (end, expected) => {
    const { ms } = await gap((host) => host.span('idle', 0, 12).span('compile', 0, end, { thread: 2 }));
    expect(ms).toEqual({ gpu: 2, ...expected });
  });

  test('that runs JavaScript is named, but not blamed, while the submitting thread is idle', async () => {
    const { ms, verdict } = await gap((host) =>
      host.span('idle', 0, 12).span('script', 1, 8, { ...STEP, thread: 2 }),
    );
    expect(ms).toEqual({ gpu: 2, sleep: 10 });
    expect(verdict.message).toContain(
      'may be waiting for another thread, which spent 7.00 ms of that in step',
    );
  });

  test.each([
    [10, { compile: 10 }],
    [3, { unknown: 10 }],
  ])(
    'that compiles until %d ms counts without samples only if the promise settled then',
    async (end, expected) => {
      const { ms } = await gap((host) =>
        host.span('compile', 1, 11, { async: 1 }).span('compile', 2, end, { thread: 2 }),
      );
      expect(ms).toEqual({ gpu: 2, ...expected });
    },
  );

  test('that submits from native code is not asleep because JavaScript is', async () => {
    const { ms, verdict } = await analyse((host) =>
      host.work(0, 1, { thread: 2 }).work(11, 12, { thread: 2 }).span('idle', 0, 12),
    );
    expect(ms).toEqual({ gpu: 2, unknown: 10 });
    expect(verdict.message).toContain('a thread that has no samples');
  });
});

test.each([
  [{}, 'unknown', /a semaphore, another process/],
  [{ waitsForDisplay: 1 }, 'display', /present mode/],
])("work that was submitted in time is not the host's fault: %j", async (submit, cause, message) => {
  const { ms, verdict } = await analyse((host) =>
    host.work(0, 1).work(11, 12, { submitted: 0.5, submit }).span('script', 0, 12, STEP),
  );
  expect(ms).toEqual({ gpu: 3, [cause]: 9 });
  expect(verdict.message).toMatch(message);
});

test('a small upload does not explain why its submission was held up for long', async () => {
  const cost = { unseenWork: 16, mostUnseen: ns(0.5) };
  const { ms } = await analyse((host) =>
    host.work(0, 1).app.submit({ submitted: ns(0.5), start: ns(11), end: ns(12), cost }),
  );
  expect(ms.untimed).toBeCloseTo(0.5, 2);
  expect(ms.unknown).toBeCloseTo(8.5, 2);
});

test('a gap in which untimed work was submitted is not called idle', async () => {
  const { ms, verdict } = await gap((host) => host.span('submit', 2, 2.1).span('idle', 1, 11));
  expect(ms).toEqual({ gpu: 2, untimed: 10 });
  expect(verdict.message).toContain('Some submissions have no time');
});

test.each([
  [
    { software: 1, compilesAtFirstRun: 1 },
    { compile: 48, gpu: 6 },
    /first runs.*"blur".*software driver, Test GPU, and tell little/,
  ],
  [{}, { gpu: 54 }, /less data\.$/],
])(
  'a first run counts as compiling only on a driver that compiles then: %j',
  async (traits, expected, message) => {
    const zone = { kernel: 1, groups: [8, 1, 1] };
    const { ms, verdict } = await analyse(
      (host) => {
        host.app.kernel(1, 'abc', {});
        host.span('compile', -5, -4, { compiled: { name: 'main', kernel: 1 } });
        host.work(0, 50, zone).work(50, 52, zone).work(52, 54, zone);
      },
      { traits },
    );
    expect(ms).toEqual(expected);
    expect(verdict.message).toMatch(message);
  },
);

test('copies to and from the host are uploads and readbacks, and give their bandwidth', async () => {
  const copy = (activity) => ({ kind: 'copy', name: 'copyBuffer', attributes: { bytes: 8e6, activity } });
  const { ms, copies } = await analyse((host) =>
    host.work(0, 4, copy(ACTIVITY.upload)).work(4, 6, copy(ACTIVITY.readback)).work(6, 7, copy()),
  );
  expect(ms).toEqual({ upload: 4, readback: 2, gpu: 1 });
  expect(copies.copies).toMatchObject([
    { direction: 'upload', count: 1, bytes: 8e6, totalNs: 4e6, gigabytesPerSecond: 2 },
    { direction: 'readback', gigabytesPerSecond: 4 },
    { direction: 'device', gigabytesPerSecond: 8 },
  ]);
  expect(copies.message).toContain('7.63 MiB from the host in 4.00 ms, at 2 GB/s');
});

test('the times of several processes are added up, and neither explains the other', async () => {
  const { ms, verdict } = await analyse((host, add) => {
    host.work(0, 1).work(11, 12);
    new HostTrace(add({ pid: 200 })).work(0, 1).work(5, 6).span('compile', 0, 12);
  });
  expect(ms).toEqual({ gpu: 4, compile: 4, unknown: 10 });
  expect(verdict.message).toContain('18.0 ms (the sum of 2 processes)');
});

test('there is no verdict if the time between zones may be busy', async () => {
  const found = await analyse((host) => host.work(0, 1, { kind: 'zone' }).work(11, 12, { kind: 'zone' }), {
    detail: 'zones',
  });
  expect(found).toHaveProperty('busy');
  expect(found).not.toHaveProperty('verdict');
});

test("a function's name cannot act on the terminal", async () => {
  const { verdict } = await gap((host) =>
    host.span('script', 1, 11, { stack: ['\x1b[2J\n /app/\x07.js:3'] }),
  );
  expect(verdict.message).toContain('\\x1b[2J\\x0a (\\x07.js:3)');
});

describe('memory', () => {
  const MIB = 2 ** 20;
  const withMemory = (mibAt) =>
    analyse((host) => {
      for (let at = 0; at < 600; at++)
        host.app.counter('heap 0', 'B', ns(at), mibAt(at) * MIB, { budget: 2 ** 30 });
      host.work(0, 1).work(599, 600);
    });

  test('that keeps growing is a finding, though some comes and goes', async () => {
    const { memoryGrowth, counters } = await withMemory((at) => at + (at % 2) * 300);
    expect(memoryGrowth).toMatchObject({
      pid: 100,
      counter: 'heap 0',
      fromBytes: 0,
      toBytes: 500 * MIB,
      bytesPerSecond: 1000 * MIB,
    });
    expect(counters).toMatchObject([{ name: 'heap 0', pid: 100, peak: 899 * MIB, budget: 2 ** 30 }]);
  });

  test.each([
    ['grows and then stays', (at) => Math.min(at, 300)],
    ['comes and goes in ever larger pieces', (at) => (at % 2) * at],
  ])('that %s is none', async (_, mibAt) => {
    expect(await withMemory(mibAt)).not.toHaveProperty('memoryGrowth');
  });
});
