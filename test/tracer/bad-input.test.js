// Each mistake gets a GpuTracerError that names the argument and the fix, and the tracer stays usable.
const { GpuTracerError, createGpuTracer } = require('../..');
const { WAYS, runProgram } = require('../support/program');
const { durations } = require('../support/truth');

const POINTER = 0x10000n;
const queues = [{ queue: POINTER, family: 0 }];
const vulkan = { instance: POINTER, physicalDevice: POINTER, device: POINTER, queues };

test.each([
  [null, 'ERR_INVALID_OPTION', /options is null/],
  [{ detial: 'draw' }, 'ERR_INVALID_OPTION', /"detial". Did you mean "detail"\?/],
  [{ detail: 'dispach' }, 'ERR_INVALID_OPTION', /detail is "dispach". Did you mean "dispatch"\?/],
  [{ detail: 3 }, 'ERR_INVALID_OPTION', /detail is 3. Choose from: zones, submit/],
  [{ enabled: 'no' }, 'ERR_INVALID_OPTION', /enabled is "no". Pass true or false/],
  [{ output: '' }, 'ERR_INVALID_OPTION', /output is ""/],
  [{ output: '/no/such/folder/a.gputrace' }, 'ERR_OUTPUT', /a.gputrace: No such file/],
  [{ maxPendingZones: 0 }, 'ERR_INVALID_OPTION', /maxPendingZones is 0. Pass a whole number from 1/],
  [{ maxRetainedZones: NaN }, 'ERR_INVALID_OPTION', /maxRetainedZones is NaN/],
  [{ vulkan: {} }, 'ERR_INVALID_HANDLE', /vulkan.instance is undefined/],
  [{ vulkan: { ...vulkan, device: 0n } }, 'ERR_INVALID_HANDLE', /vulkan.device is 0n.* null/],
  [{ vulkan: { ...vulkan, device: 1 } }, 'ERR_INVALID_HANDLE', /vulkan.device is 1.* address/],
  [{ vulkan: { ...vulkan, device: -5n } }, 'ERR_INVALID_HANDLE', /vulkan.device is -5n/],
  [
    { vulkan: { ...vulkan, device: '0x10' } },
    'ERR_INVALID_HANDLE',
    /vulkan.device is "0x10". Pass a Vulkan handle/,
  ],
  [{ vulkan: { ...vulkan, device: Buffer.alloc(4, 1) } }, 'ERR_INVALID_HANDLE', /vulkan.device is an object/],
  [{ vulkan: { ...vulkan, queues: [] } }, 'ERR_INVALID_OPTION', /vulkan.queues is an array of 0/],
  [
    { vulkan: { ...vulkan, queues: [{ queue: POINTER }] } },
    'ERR_INVALID_OPTION',
    /queues\[0\].family is undefined/,
  ],
])('createGpuTracer refuses options %#', (options, code, message) => {
  const create = () => createGpuTracer(options);
  expect(create).toThrow(GpuTracerError);
  expect(create).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
});

describe.each(WAYS)('through %s', (way) => {
  test('wrong calls throw, and the next zone is still right', async () => {
    const { codes, zones } = await runProgram(
      async ({ open, failure }) => {
        const { gpu, tracer, finish } = open();
        const buffer = gpu.allocate().begin();
        const commandBuffer = buffer.handle;
        const ended = tracer.beginZone('ended', { commandBuffer });
        tracer.endZone(ended);
        const calls = {
          noName: () => tracer.beginZone(),
          numberName: () => tracer.beginZone(5, { commandBuffer }),
          undefinedBuffer: () => tracer.beginZone('a', { commandBuffer: undefined }),
          misspeltBuffer: () => tracer.beginZone('a', { commandbuffer: commandBuffer }),
          bareBuffer: () => tracer.beginZone('a', commandBuffer),
          nullBuffer: () => tracer.beginZone('a', { commandBuffer: null }),
          zeroBuffer: () => tracer.beginZone('a', { commandBuffer: 0 }),
          views: () => tracer.beginZone('a', { commandBuffer, viewCount: 33 }),
          source: () => tracer.beginZone('a', { commandBuffer, source: { file: 'a.js' } }),
          nullSource: () => tracer.beginZone('a', { source: null }),
          twice: () => tracer.endZone(ended),
          unknown: () => tracer.endZone(123_456),
          textZone: () => tracer.endZone('1'),
          noWork: () => tracer.zone('a'),
          noSubmit: () => tracer.submit(gpu.queue().handle, []),
          noListener: () => tracer.subscribe(),
          discard: () => tracer.discard('buffer'),
          timeout: () => tracer.flush({ timeoutMs: -1 }),
          signal: () => tracer.flush({ signal: true }),
        };
        const codes = {};
        for (const [name, call] of Object.entries(calls)) (codes[await failure(call)] ??= []).push(name);
        gpu.queue().submit([buffer.timed('after', 10).end()]);
        return finish({ codes });
      },
      { way },
    );
    expect(codes).toEqual({
      ERR_INVALID_ARGUMENT: ['noName', 'numberName', 'noWork', 'noSubmit', 'noListener'],
      ERR_INVALID_HANDLE: ['undefinedBuffer', 'nullBuffer', 'zeroBuffer', 'discard'],
      ERR_INVALID_OPTION: [
        'misspeltBuffer',
        'bareBuffer',
        'views',
        'source',
        'nullSource',
        'timeout',
        'signal',
      ],
      ERR_UNKNOWN_ZONE: ['twice', 'unknown', 'textZone'],
    });
    expect(durations(zones)).toEqual([
      ['ended', 0],
      ['after', 10],
    ]);
  });

  test('after close, only close and stats work', async () => {
    const codes = await runProgram(
      async ({ open, failure }) => {
        const { tracer } = open();
        await tracer.close();
        const methods = 'beginZone endZone submit discard frame collect flush flushSync subscribe'.split(' ');
        const codes = { zone: await failure(() => tracer.zone('a', () => {})) };
        for (const method of [...methods, 'close', 'closeSync', 'stats'])
          codes[method] = await failure(() => tracer[method]());
        return codes;
      },
      { way },
    );
    const { close, closeSync, stats, ...others } = codes;
    expect([close, closeSync, stats]).toEqual(['none', 'none', 'none']);
    expect(new Set(Object.values(others))).toEqual(new Set(['ERR_CLOSED']));
  });

  test('a handle may be a bigint, a number, an External or eight bytes', async () => {
    const { zones } = await runProgram(
      ({ open, require }) => {
        const { gpu, tracer, finish } = open();
        gpu.run((commands) => {
          const bytes = BigUint64Array.of(BigInt(commands.handle));
          const external = require('koffi').decode(bytes, 'void *');
          [bytes[0], Number(bytes[0]), external, bytes, Buffer.from(bytes.buffer), bytes.buffer].forEach(
            (commandBuffer, i) => tracer.zone('work', () => commands.dispatch(i + 1), { commandBuffer }),
          );
        });
        return finish();
      },
      { way },
    );
    expect(zones.map((zone) => zone.durationNs)).toEqual([1, 2, 3, 4, 5, 6]);
  });
});

test('with its own handles, a tracer refuses an unknown queue or family, and misuse of submit', async () => {
  const { codes, zones } = await runProgram(
    async ({ open, failure, product }) => {
      const { gpu, tracer, queue, finish } = open();
      const queues = [{ queue: queue.handle, family: 9 }];
      const codes = [
        await failure(() => product.createGpuTracer({ vulkan: { ...gpu.handles, queues } })),
        await failure(() => tracer.submit(0x10000n, [], () => 0)),
        await failure(() => tracer.submit(queue.handle, 5, () => 0)),
        await failure(() => tracer.submit(queue.handle, [], async () => 0)),
        await failure(() => tracer.submit(queue.handle, [], () => tracer.submit(queue.handle, [], () => 0))),
        await failure(() => tracer.submit(queue.handle, [], () => tracer.closeSync())),
      ];
      gpu.run((commands) => commands.timed('after', 10));
      return finish({ codes });
    },
    { way: 'handles' },
  );
  expect(codes).toEqual([
    'ERR_INVALID_OPTION',
    'ERR_INVALID_HANDLE',
    ...Array(4).fill('ERR_INVALID_ARGUMENT'),
  ]);
  expect(durations(zones)).toEqual([['after', 10]]);
});

test('through the layer, a buffer that is not being recorded is refused', async () => {
  const codes = await runProgram(async ({ open, failure }) => {
    const { gpu, tracer } = open();
    const buffers = [0x10000n, gpu.allocate().handle, gpu.record(() => {}).handle];
    return Promise.all(
      buffers.map((commandBuffer) => failure(() => tracer.beginZone('a', { commandBuffer }))),
    );
  });
  expect(codes).toEqual(Array(3).fill('ERR_INVALID_HANDLE'));
});
