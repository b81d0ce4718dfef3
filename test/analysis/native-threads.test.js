// How recording, CPU clocks and samples of native code explain idle time, on traces whose times are chosen.
const { analyse, gap } = require('../support/outputs/analyse');
const { ns } = require('../support/outputs/host-trace');

describe('a CPU clock', () => {
  test.each([
    [8, { cpu: 8, waiting: 2 }, 'cpu', /code that runs on the CPU for about 67%.*run with --cpu\./],
    [
      1,
      { cpu: 1, waiting: 9 },
      'waiting',
      /itself waiting.*about 75% of 12\.0 ms\. To gain at most 9\.00 ms/,
    ],
  ])('that moved by %d ms in a gap divides it', async (cpuMs, expected, cause, message) => {
    const { ms, verdict } = await gap((host) => host.cpu(1, 11, cpuMs));
    expect(ms).toEqual({ gpu: 2, ...expected });
    expect(verdict).toMatchObject({ cause, estimated: true, message: expect.stringMatching(message) });
  });

  test.each([
    [21, { cpu: 10 }],
    [18, { cpu: 7, unknown: 3 }],
    [11, { unknown: 10 }],
    [4, { waiting: 6, unknown: 4 }],
    [0, { waiting: 10 }],
  ])('that moved by %d ms since long before the gap gives only what is certain', async (cpuMs, expected) => {
    expect((await gap((host) => host.cpu(-10, 11, cpuMs))).ms).toEqual({ gpu: 2, ...expected });
  });

  test('that leaves the order open is the reason that the verdict gives', async () => {
    const { verdict } = await gap((host) => host.cpu(-10, 11, 11));
    expect(verdict.message).toContain('both ran and waited');
  });

  test('that claims more than the time which passed gives no more than that', async () => {
    expect((await gap((host) => host.cpu(1, 11, 50))).ms).toEqual({ gpu: 2, cpu: 10 });
  });

  test('of another thread explains nothing', async () => {
    expect((await gap((host) => host.cpu(1, 11, 10, { thread: 2 }))).ms).toEqual({ gpu: 2, unknown: 10 });
  });

  test('counts after calls and after samples of JavaScript', async () => {
    const { ms } = await gap((host) => host.cpu(1, 11, 10).span('allocate', 1, 3).span('gc', 3, 6));
    expect(ms).toEqual({ gpu: 2, allocation: 2, gc: 3, cpu: 5 });
  });

  test("is not believed while Node polls for a pipeline's promise", async () => {
    const { ms } = await gap((host) => host.cpu(1, 11, 10).span('compile', 1, 5, { async: 1 }));
    expect(ms).toEqual({ gpu: 2, unknown: 4, cpu: 6 });
  });

  test('does not blame the thread for what it does after its submit', async () => {
    const { ms } = await analyse((host) => host.work(0, 1).work(11, 12, { submitted: 10.5 }).cpu(1, 12, 11));
    expect(ms).toEqual({ gpu: 2, cpu: 9.5, submit: 0.5 });
  });

  test('does not make the trace longer', async () => {
    expect((await gap((host) => host.cpu(-500, 500, 0))).idle.longest).toMatchObject([{ afterNs: ns(1) }]);
  });
});

test("the tracer's own time is taken off host code and recording, and not off waiting", async () => {
  const { ms } = await analyse((host) =>
    host
      .work(0, 1)
      .work(11, 12, { cost: { hostTime: ns(4) } })
      .cpu(1, 7, 4)
      .span('record', 7, 11),
  );
  expect(ms).toEqual({ gpu: 2, tracer: 4, cpu: 2, recording: 2, waiting: 2 });
});

describe('waiting', () => {
  test.each([
    [[1, 2, 1, 2], true],
    [[1, 1, 1, 1], false],
  ])('with submits from the threads %j is put down to their taking turns: %s', async (threads, expected) => {
    const { verdict } = await analyse((host) =>
      threads.forEach((thread, i) =>
        host.work(10 * i, 10 * i + 1, { thread }).cpu(10 * i - 9, 10 * i, 0, { thread }),
      ),
    );
    expect([verdict.cause, verdict.message.includes('take turns')]).toEqual(['waiting', expected]);
  });

  test('of a native thread names the JavaScript that ran meanwhile', async () => {
    const { verdict } = await analyse((host) =>
      host
        .work(0, 1, { thread: 2 })
        .work(11, 12, { thread: 2 })
        .cpu(1, 11, 0, { thread: 2 })
        .span('script', 2, 9, { stack: ['decode /app/app.mjs:10'] }),
    );
    expect(verdict).toMatchObject({
      cause: 'waiting',
      message: expect.stringContaining('7.00 ms of that in decode'),
    });
  });
});

describe('recording', () => {
  test('is a cause, apart from the calls inside it', async () => {
    const { ms, verdict } = await gap((host) =>
      host.span('record', 1, 11).span('allocate', 3, 4).cpu(1, 11, 10),
    );
    expect(ms).toEqual({ gpu: 2, recording: 9, allocation: 1 });
    expect(verdict.message).toMatch(/commands are recorded, for about 75%.*record fewer commands/);
  });

  test('on another thread is none', async () => {
    const { ms } = await gap((host) => host.span('record', 1, 10, { thread: 2 }).cpu(1, 11, 0));
    expect(ms).toEqual({ gpu: 2, waiting: 10 });
  });
});

describe('samples of native code', () => {
  const sample = (host, frame, times, thread) =>
    times.forEach((at) => host.cpu(at, at, 1, { frame, thread }));

  test('count for the submitting thread while the GPU is idle, outside calls that have a cause', async () => {
    const { ms, verdict, native } = await gap((host) => {
      host.cpu(1, 11, 10).span('compile', 8, 9).span('record', 9, 11);
      sample(host, 'build_graph libllama.so:0', [0.5, 2, 3, 4, 8.5, 11.5]);
      sample(host, ' libdriver.so:0', [9.5, 10.5]);
      sample(host, 'elsewhere libllama.so:0', [2, 3, 4, 5], 2);
    });
    expect(ms).toEqual({ gpu: 2, cpu: 7, compile: 1, recording: 2 });
    expect(native.functions).toEqual([
      { function: 'build_graph', library: 'libllama.so', idleNs: ns(3) },
      { library: 'libdriver.so', idleNs: ns(2) },
    ]);
    expect(native.message).toContain('about 2.00 ms in unnamed code of libdriver.so.');
    expect(verdict.message).toContain('build_graph (libllama.so), with about 3.00 ms');
  });

  test('that could not be taken are explained, if there was code to name', async () => {
    const refused = (cpuMs) =>
      gap((host) => host.cpu(1, 11, cpuMs).app.thread(1, 'main', { whyNoSamples: 'it is \x1bforbidden' }));
    expect((await refused(6)).native).toEqual({
      type: 'native',
      functions: [],
      message:
        'The native functions behind 6.00 ms of idle time are not named, because it is \\x1bforbidden.',
    });
    expect(await refused(0)).not.toHaveProperty('native');
  });
});
