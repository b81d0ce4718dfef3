// Ten million zones, with one zone open throughout, must not grow the process.
const { WAYS, runProgram } = require('../support/program');

const [ROUNDS, WARM_UP_ROUNDS, ZONES] = [10_000, 2000, 1000];
/** The default of that option. */
const MAX_RETAINED_ZONES = 262_144;

async function soak({ open, sleep, memory, directory }, { rounds, warmUp, zones, collects, writes }) {
  const { gpu, tracer, queue, finish } = open(writes ? { output: `${directory}/soak.gputrace` } : {});
  const buffer = gpu.allocate();
  const options = { commandBuffer: buffer.handle };
  const window = tracer.beginZone('soak');
  // Each zone must be in one batch, or be counted in one as evicted.
  const seen = { collected: 0, evicted: 0 };
  const count = ({ length, evicted }) => {
    seen.collected += length;
    seen.evicted += evicted;
  };
  let before;
  for (let round = -warmUp; round < rounds; round++) {
    if (round === 0) before = await memory();
    buffer.reset().record(() => {
      for (let i = 0; i < zones; i++) tracer.endZone(tracer.beginZone('work', options));
    });
    queue.submit([buffer]).wait();
    if (collects) count(tracer.collect());
    if (collects && round % 100 === 0) await sleep(0);
  }
  const growth = (await memory()) - before;
  tracer.endZone(window);
  count(await tracer.flush());
  const { stats } = await finish();
  return { growth, stats, ...seen };
}

describe.each(WAYS)('through %s', (way) => {
  test.each([
    ['with collect()', { collects: true }],
    ['without collect(), in a loop that never yields', { collects: false }],
    ['without collect(), into a file', { collects: false, writes: true }],
  ])('%s', async (name, mode) => {
    const args = { rounds: ROUNDS, warmUp: WARM_UP_ROUNDS, zones: ZONES, ...mode };
    const { growth, stats, collected, evicted } = await runProgram(soak, {
      way,
      args,
      driver: { keepRuns: false },
      // Left alone, V8 widens its young generation to 32 MB in any program that makes garbage for long enough.
      nodeFlags: ['--max-semi-space-size=2'],
      // And glibc keeps a varying amount of what has been freed, unless its threshold is fixed.
      env: { MALLOC_MMAP_THRESHOLD_: '131072' },
      timeoutMs: 170_000,
    });
    process.stdout.write(`through ${way}, ${name}: grew by ${(growth / 1e6).toFixed(1)} MB\n`);
    expect(growth).toBeLessThan(20e6);
    // The one more is the zone that was open throughout.
    const zones = (ROUNDS + WARM_UP_ROUNDS) * ZONES + 1;
    expect(stats).toMatchObject({ delivered: zones, pending: 0, dropped: 0, invalid: 0, warnings: [] });
    const kept = mode.collects ? zones : MAX_RETAINED_ZONES;
    expect({ collected, evicted }).toEqual({ collected: kept, evicted: zones - kept });
  });
});

test('a million requests with the flight recorder and its triggers on do not grow the process', async () => {
  const { growth, savedBytes, report } = await runProgram(
    async ({ open, memory, sleep, directory, product }) => {
      const triggers = { zoneMs: 10_000, folder: directory };
      const { gpu, tracer, queue, finish } = open({ detail: 'dispatch', keep: { bytes: 4e6 }, triggers });
      const buffer = gpu.record((commands) => commands.dispatch(1));
      let before;
      for (let request = -100_000; request < 1e6; request++) {
        if (request === 0) before = await memory();
        tracer.zone('request', () => void queue.submit([buffer]).wait());
        if (request % 1000 === 0) await sleep(0);
      }
      const growth = (await memory()) - before;
      const saved = await tracer.save();
      await finish();
      return { growth, savedBytes: saved.length, report: await (await product.openTrace(saved)).report() };
    },
    {
      driver: { keepRuns: false },
      nodeFlags: ['--max-semi-space-size=2'],
      env: { MALLOC_MMAP_THRESHOLD_: '131072' },
      timeoutMs: 170_000,
    },
  );
  process.stdout.write(`with the flight recorder: grew by ${(growth / 1e6).toFixed(1)} MB\n`);
  expect(growth).toBeLessThan(10e6);
  expect(savedBytes).toBeGreaterThan(3.5e6);
  expect(savedBytes).toBeLessThanOrEqual(4e6);
  expect(report).toMatchObject({ complete: true, dropped: 0 });
});
