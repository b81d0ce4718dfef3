const { once } = require('node:events');
const net = require('node:net');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const fc = require('fast-check');
const { Backlog } = require('../../dist/outputs/tracy/backlog');
const { compressBlock, maxCompressedBytes } = require('../../dist/outputs/tracy/lz4');
const { TracyServer } = require('../../dist/outputs/tracy/server');
const { readBatches } = require('../../dist/decode/read-trace');
const { RATES, runsOf, writeMetricsTrace } = require('../support/gpu-metrics');
const { writeTrace } = require('../support/outputs/trace-writer');
const { AWKWARD_NAMES, writeLongTrace, writeVariedTrace } = require('../support/outputs/traces');
const { expectedLines, lines } = require('../support/outputs/tracy-lines');
const { capture, decompress, hello, question } = require('../support/outputs/tracy-viewer');
const { temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const varied = writeVariedTrace(path.join(directory, 'varied.gputrace'));
const long = writeLongTrace(path.join(directory, 'long.gputrace'), 30_000);

const servers = [];
afterEach(() => servers.splice(0).forEach((server) => server.stop()));

/** `source` is a trace file or a BatchSource. */
async function serve(source, options) {
  const log = [];
  const server = await TracyServer.listen({
    host: '127.0.0.1',
    port: 0,
    wait: true,
    program: { name: 'app', pid: 100 },
    source: typeof source === 'string' ? () => readBatches(source) : source,
    log: (line) => log.push(line),
    ...options,
  });
  servers.push(server);
  return { server, log, port: Number(/127\.0\.0\.1:(\d+)/.exec(log[0])[1]) };
}

async function connect(port, ...messages) {
  const socket = net.connect({ host: '127.0.0.1', port }).on('error', () => {});
  await once(socket, 'connect');
  socket.write(Buffer.concat(messages));
  return socket;
}

const closed = (socket) => new Promise((done) => socket.resume().on('close', done));

describe.each([76, 82])('protocol %i', (version) => {
  test('every zone of a process tree arrives with its queue, start and duration', async () => {
    const { server, port } = await serve(varied);
    const got = await capture(port, { version });
    await server.finish();

    expect(got).toMatchObject({ program: 'app', pid: 100, complete: true });
    expect(lines(got.gpuZones)).toEqual(await expectedLines(varied));
    expect(got.gpuZones.map(({ name }) => name)).toEqual(expect.arrayContaining(AWKWARD_NAMES));
    expect(got.contexts.map(({ name }) => name).sort()).toEqual([
      'copy (pid 100)',
      'main (pid 100)',
      'main (pid 200)',
    ]);
  });

  test('zones have their nesting, lanes, sources and host side; frames and counters arrive', async () => {
    const got = await capture((await serve(varied)).port, { version });
    const zone = (name) => got.gpuZones.find((each) => each.name === name);

    expect(zone('sharpen')).toMatchObject({ level: 2, duration: 17_655, function: 'dispatch' });
    expect(zone('blur').start - zone('blur').submit).toBe(7000);
    expect(zone('first')).toMatchObject({ duration: 100, thread: 'main (pid 100)' });
    expect(zone('second')).toMatchObject({ duration: 70, thread: 'main, lane 2 (pid 100)' });
    expect(zone('request')).toMatchObject({ file: '/app/main.js', line: 12, function: 'render' });
    expect(got.hostZones.map(({ name, duration }) => [name, duration]).sort()).toEqual([
      ['request', 10e9 + 4000],
      ['step', 2000],
    ]);
    const zero = zone('blur').start - 10_000;
    expect(got.frames).toEqual([
      { set: 'main', time: zero + 60_000 },
      { set: 'Frames (pid 200)', time: zero + 4500 },
      { set: 'main', time: zero + 10e9 + 6000 },
    ]);
    expect(got.samples).toEqual([
      { plot: 'utilization (pid 100)', format: 2, time: zero + 60_000, value: 37.5 },
      { plot: 'power, W (pid 100)', format: 0, time: zero + 60_000, value: 210 },
      { plot: 'utilization (pid 100)', format: 2, time: zero + 10e9, value: 99 },
    ]);
  });

  test('a zone that arrives long after it began is not taken for a wrap of the clock', async () => {
    const file = writeTrace(path.join(directory, 'late.gputrace'), (addProcess) => {
      const app = addProcess();
      const window = app.beginWindow('a'.repeat(300), 0);
      for (const start of [1000, 3600e9]) app.submit({ start, end: start + 10 });
      app.endWindow(window, 3601e9);
      app.warn('w'.repeat(300));
    });
    const got = await capture((await serve(file)).port, { version });
    expect(lines(got.gpuZones)).toEqual(await expectedLines(file));
    expect(got.messages).toContain('w'.repeat(300));
  });
});

test('GPU metrics are plots of steps that begin and end with their zone', async () => {
  const runs = runsOf([{ name: 'copy', ns: 2e6, rates: RATES.streaming }]);
  const file = writeMetricsTrace(path.join(directory, 'metrics.gputrace'), runs, {
    fromNs: -3e9,
    order: 'before',
  });
  const { gpuZones, samples, steppedPlots } = await capture((await serve(file)).port);
  const name = 'memory read, GB/s (pid 100)';
  const steps = samples.filter(({ plot }) => plot === name);
  expect(steps.map(({ time, value }) => [time - gpuZones[0].start, value])).toEqual([
    [-3001e6, 0],
    [0, 1200],
    [2e6, 0],
  ]);
  expect(steppedPlots).toContain(name);
});

test("queues and names past Tracy's limits are grouped, and no zone is lost", async () => {
  const file = writeTrace(path.join(directory, 'many.gputrace'), (addProcess) => {
    const app = addProcess();
    for (let queue = 0; queue < 300; queue++) {
      const zones = Array.from({ length: 110 }, (_, i) => ({
        name: `${queue}.${i}\0`,
        start: 100 + i,
        end: 101 + i,
      }));
      app.submit({ queue: `q${queue}`, start: 100, end: 300, zones });
    }
  });
  const got = await capture((await serve(file)).port);
  expect(got.gpuZones).toHaveLength(300 * 111);
  expect(got.gpuZones[1].name).toBe('0.0␀');
  expect(got.contexts).toHaveLength(256);
  expect(got.contexts.at(-1).name).toBe('other queues');
  expect(new Set(got.gpuZones.map(({ name }) => name)).size).toBe(32_001);
  expect(got.messages).toContainEqual(expect.stringContaining('"(other)"'));
});

describe('viewers that misbehave', () => {
  test.each([
    [66, '0.11.0'],
    [69, '0.11.1'],
    [74, '0.12'],
  ])(
    'protocol %i is refused, with a message that names its release and the right ones',
    async (version, release) => {
      const { port, log } = await serve(varied);
      expect(await capture(port, { version })).toEqual({ refused: 2 });
      expect(log.at(-1)).toContain(`protocol ${version} tried to connect`);
      expect(log.at(-1)).toContain(`That is Tracy ${release}, which is not served`);
      expect(log.at(-1)).toMatch(/Use Tracy 0\.13 \(protocol 76\) or 0\.14 \(protocol 82\)/);
      expect((await capture(port)).complete).toBe(true);
    },
  );

  test('silent and garbage-sending connections do not keep a viewer out', async () => {
    const { port, log } = await serve(varied);
    const silent = await Promise.all(Array.from({ length: 40 }, () => connect(port)));
    await closed(await connect(port, Buffer.from('GET / HTTP/1.1\r\n\r\n')));
    await closed(await connect(port, hello(76), question(1, 2 ** 40)));
    await closed(await connect(port, hello(82), Buffer.alloc(100_000, 0xee)));
    expect((await capture(port)).complete).toBe(true);
    expect(log.slice(1)).toEqual(["A viewer broke Tracy's protocol, and was disconnected."]);
    silent.forEach((socket) => socket.destroy());
  });

  test('a viewer that stops reading stops the source, keeps a second out, and does not hold the end', async () => {
    const batches = [];
    for await (const batch of readBatches(long)) batches.push(batch);
    let [taken, limit, sourceClosed] = [0, 500, false];
    // The same zones again and again, far more of them than the buffers of a socket hold.
    async function* source() {
      try {
        while (taken < limit) yield batches[taken++ % (batches.length - 1)];
      } finally {
        sourceClosed = true;
      }
    }
    const untilStalled = async () => {
      for (let before; before !== taken; await sleep(500)) before = taken;
      expect(taken).toBeLessThan(limit);
    };
    const { server, port, log } = await serve(source, { wait: false });
    const viewer = await connect(port, hello(76));
    await untilStalled();

    // The viewer's silence is what stopped the source, because it goes on once the viewer reads.
    const takenWhileSilent = taken;
    // The socket's buffers grow once the viewer has read from them.
    limit = taken + 5000;
    viewer.resume();
    for (let polls = 0; taken === takenWhileSilent && polls < 1000; polls++) await sleep(10);
    viewer.pause();
    expect(taken).toBeGreaterThan(takenWhileSilent);
    await untilStalled();

    expect(await capture(port)).toEqual({ refused: 3 });
    // The server gives a viewer 2 s to read the rest.
    const tooLate = sleep(10_000, 'still waiting', { ref: false });
    expect(await Promise.race([server.finish().then(() => 'finished'), tooLate])).toBe('finished');
    expect(sourceClosed).toBe(true);
    expect(log.at(-1)).toMatch(/has not read everything.*TRACY_NO_EXIT=1/);
    viewer.destroy();
  });
});

test('a port in use is reported with its fix', async () => {
  const { port } = await serve(varied);
  await expect(serve(varied, { port })).rejects.toMatchObject({
    code: 'ERR_TRACY_LISTEN',
    message: expect.stringMatching(new RegExp(`${port}: the port is in use.*TRACY_PORT`)),
  });
});

describe('a live trace', () => {
  test('a viewer that connects late, leaves and comes back gets queues and zones each time', async () => {
    const backlog = new Backlog();
    for await (const batch of readBatches(varied)) backlog.add(batch);
    const { server, port } = await serve((signal) => backlog.read(signal));
    const expected = await expectedLines(varied);

    const first = await capture(port, { until: (zones) => zones === expected.length });
    expect(first.complete).toBe(false);
    expect(lines(first.gpuZones)).toEqual(expected);

    const second = await capture(port, { version: 82, onWelcome: () => backlog.end() });
    expect(second.complete).toBe(true);
    expect(lines(second.gpuZones)).toEqual(expected);
    await server.finish();
  });

  test('with no viewer, only the newest zones are kept, and the rest are counted', async () => {
    const backlog = new Backlog(15_000);
    for await (const batch of readBatches(long)) backlog.add(batch);
    backlog.end();
    const got = await capture((await serve((signal) => backlog.read(signal))).port);
    expect(got.gpuZones.length).toBeGreaterThan(0);
    expect(got.gpuZones.length).toBeLessThanOrEqual(15_000);
    expect(got.messages).toContainEqual(
      expect.stringMatching(`^${30_000 - got.gpuZones.length} zones are missing`),
    );
  });
});

test('LZ4 blocks decode to what was compressed, within the stated bound', () => {
  const piece = fc.tuple(
    fc.uint8Array({ minLength: 1, maxLength: 300, size: 'max' }),
    fc.integer({ min: 1, max: 60 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const input = Buffer.concat(pieces.map(([bytes, times]) => Buffer.alloc(bytes.length * times, bytes)));
      const output = Buffer.alloc(maxCompressedBytes(input.length));
      const end = compressBlock(input, output, 0);
      return end <= output.length && decompress(output.subarray(0, end)).equals(input);
    }),
  );
});
