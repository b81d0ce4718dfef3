const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { createGpuTracer } = require('../../..');
const { openTrace } = require('../../..');
const { readBatches } = require('../../../dist/decode/read-trace');
const { runProgram } = require('../../support/program');
const { line, newFolder, program, startRun, traceRun } = require('../../support/run/run');
const { PCI_ADDRESS, nvidia, sysfs } = require('../../support/run/stand-ins');
const { directory: built } = require('../../support/simulated/driver');

const [AMD, INTEL] = [0x1002, 0x8086];
const byName = (counters) => Object.fromEntries(counters.map((row) => [row.name, row]));
const peaks = (counters) => Object.fromEntries(counters.map(({ name, peak }) => [name, peak]));

async function sample({ env }, flags = ['--counters'], steps = ['work:blur']) {
  const run = await traceRun(program(...steps), { env, flags });
  expect(run.status).toBe(0);
  return { ...(await run.report()), stderr: run.stderr };
}

async function samplesIn(trace) {
  const samples = [];
  for await (const { marks } of readBatches(trace))
    samples.push(...marks.filter(({ type }) => type === 'counter'));
  return samples;
}

/** Starts `count` processes that hold a device until `finish()`. `seen` waits until each has taken a sample that passes `test`. */
function hold({ env }, count = 1) {
  const script = `${`${line('work:blur', 'say:up', 'untilFile:done')} & `.repeat(count)}wait`;
  const run = startRun(['sh', '-c', script], { env, flags: ['--counters', '--counter-rate=50'] });
  return {
    async seen(name, test = () => true, times = 1) {
      await run.waitFor(/up/);
      for (;;) {
        const found = (await samplesIn(run.trace)).filter(
          ({ counter, value }) => counter.name === name && test(value),
        );
        if (new Set(found.map(({ counter }) => counter)).size === count && found.length >= times) return;
        await sleep(20);
      }
    },
    async finish() {
      fs.writeFileSync(path.join(run.cwd, 'done'), '');
      return { ...(await run.done), ...(await run.report()), samples: await samplesIn(run.trace) };
    },
  };
}

describe('NVML', () => {
  test('gives each metric in its unit, and the missing fan is reported once', async () => {
    const { counters, warnings, stderr } = await sample(nvidia());
    expect(peaks(counters)).toEqual({
      utilization: 87,
      memory: 5 * 2 ** 30,
      temperature: 61,
      power: 412.5,
      energy: null,
      clock: 1980,
      memoryClock: 3201,
      throttling: 0,
    });
    expect(counters.map(({ unit }) => unit)).toEqual(['%', 'B', '°C', 'W', 'J', 'MHz', 'MHz', '']);
    expect(warnings).toEqual(['Counters that are unsupported on H200: fan.']);
    expect(stderr).toMatch(/^H200 +mean +peak +total\nutilization +87% +87%\nmemory +5,120 MiB/m);
  });

  test('finds the GPU by its PCI address too, and samples only the named counters', async () => {
    const report = await sample(nvidia({ percentFan: 40 }, PCI_ADDRESS), ['--counters=fan,utilization']);
    expect([peaks(report.counters), report.warnings]).toEqual([{ utilization: 87, fan: 40 }, []]);
  });

  test('is left alone unless counters are asked for', async () => {
    expect(await sample(nvidia({ '../init': 'hang' }), [])).toMatchObject({ counters: [], warnings: [] });
  });

  test.each([
    ['idle', 0x1, 0],
    ['idle under a power cap', 0x5, 0],
    ['application clocks', 0x2, 0],
    ['a power cap', 0x4, 1],
    ['heat', 0x20, 1],
  ])('takes %s for throttling or not', async (_, reasons, throttling) => {
    expect(peaks((await sample(nvidia({ reasons }), ['--counters=throttling'])).counters)).toEqual({
      throttling,
    });
  });

  test.each([
    ['does not start', nvidia({ '../init': 'error 18' }), /H200 has no counters: .*version mismatch/],
    ['does not know the GPU', nvidia({}, 'GPU-another'), /H200 has no counters: .*Not Found/],
    ['hangs', nvidia({ celsius: 'hang' }), /stopped answering/],
  ])('that %s costs no zone', async (_, standIn, warning) => {
    expect(await sample(standIn)).toMatchObject({
      zones: expect.arrayContaining([expect.objectContaining({ name: 'blur' })]),
      counters: [],
      complete: true,
      warnings: [expect.stringMatching(warning)],
    });
  });

  test('a metric that starts to fail is reported once, the others go on, and it may come back', async () => {
    const gpu = nvidia({ percentFan: 30 });
    const run = hold(gpu);
    await run.seen('temperature');
    gpu.set({ celsius: 'error 15', percentBusy: 10 });
    await run.seen('utilization', (value) => value === 10, 3);
    gpu.set({ celsius: 70 });
    await run.seen('temperature', (value) => value === 70);
    const { warnings, counters, samples } = await run.finish();
    expect(warnings).toEqual([expect.stringMatching(/"temperature" of H200 cannot be read.*GPU is lost/)]);
    expect(new Set(samples.filter(({ counter }) => counter.unit === '°C').map(({ value }) => value))).toEqual(
      new Set([61, 70]),
    );
    const { mean, peak } = byName(counters).utilization;
    expect([mean > 10, mean < 87, peak]).toEqual([true, true, 87]);
  });

  test('energy is counted up to the end, at any rate', async () => {
    const gpu = nvidia();
    const run = startRun(program('device', 'say:up', 'untilFile:done'), {
      env: gpu.env,
      flags: ['--counters', '--counter-rate=0.01'],
    });
    await run.waitFor(/up/);
    while ((await samplesIn(run.trace)).length === 0) await sleep(20);
    await sleep(2000);
    gpu.set({ millijoules: 9e12 + 123_000 });
    fs.writeFileSync(path.join(run.cwd, 'done'), '');
    expect((await run.done).stderr).toMatch(/^energy +123 J in /m);
    expect(byName((await run.report()).counters).energy).toMatchObject({ samples: 2, total: 123 });
  });

  test('over too short a time for the steps of its counter, energy comes from the power, or is not given', async () => {
    const { counters, stderr } = await sample(nvidia(), ['--counters'], ['device', 'sleep:100']);
    const { total, durationNs, estimated } = byName(counters).energy;
    expect([total / (durationNs / 1e9), estimated]).toEqual([expect.closeTo(412.5), true]);
    expect(stderr).toMatch(/^energy +about [\d.]+ J in /m);

    const alone = await sample(nvidia(), ['--counters=energy'], ['device', 'sleep:100']);
    expect(alone.counters).toMatchObject([{ name: 'energy', total: null }]);
    expect(alone.stderr).toMatch(/^energy +too short to tell/m);
  });

  test.each([
    ['where it has them', { celsiusV: 70, instantMilliwatts: 90_000 }],
    [
      'where the older calls are deprecated',
      { celsiusV: 70, instantMilliwatts: 90_000, celsius: 'error 26', milliwatts: 'error 26' },
    ],
  ])('the newer temperature and the instant power are read %s', async (_, values) => {
    expect(peaks((await sample(nvidia(values))).counters)).toMatchObject({ temperature: 70, power: 90 });
  });
});

test('the child of a fork samples for itself', async () => {
  const command = [path.join(built, 'vulkan_client'), 'fork', '5'];
  const run = await traceRun(command, {
    env: nvidia().env,
    flags: ['--counters=power', '--counter-rate=1000'],
  });
  expect(await run.report()).toMatchObject({ complete: true, warnings: [], counters: [{ peak: 412.5 }] });
  expect(new Set((await samplesIn(run.trace)).map(({ counter }) => counter.process.pid)).size).toBe(2);
});

describe('sysfs', () => {
  const amd = () =>
    sysfs(AMD, {
      gpu_busy_percent: 55,
      mem_info_vram_used: 2 ** 33,
      'hwmon/hwmon4/temp1_input': 48_000,
      'hwmon/hwmon4/temp2_input': 90_000,
      'hwmon/hwmon4/power1_average': 200e6,
      'hwmon/hwmon4/freq1_input': 2500e6,
      'hwmon/hwmon4/freq2_input': 1250e6,
      'hwmon/hwmon4/pwm1': 51,
    });

  test('amdgpu gives each metric in its unit, and two processes count its energy once', async () => {
    const run = hold(amd(), 2);
    await run.seen('energy', (joules) => joules > 100);
    const { counters, warnings, samples } = await run.finish();
    expect(peaks(counters)).toEqual({
      utilization: 55,
      memory: 2 ** 33,
      temperature: 48,
      power: 200,
      energy: null,
      clock: 2500,
      memoryClock: 1250,
      fan: expect.closeTo(20),
    });
    expect(warnings).toEqual(['Counters that are unsupported on GPU: throttling.']);
    const timesNs = samples.filter(({ counter }) => counter.name === 'energy').map(({ timeNs }) => timeNs);
    const joules = (200 * (Math.max(...timesNs) - Math.min(...timesNs))) / 1e9;
    expect(Math.abs(byName(counters).energy.total / joules - 1)).toBeLessThan(0.2);
  });

  test.each([
    [
      'i915',
      'hwmon/hwmon2/energy1_input',
      {
        'drm/card1/gt_act_freq_mhz': 2400,
        'drm/card1/power/rc6_residency_ms': 7,
        'drm/card1/gt/gt0/throttle_reason_status': 1,
        'drm/renderD128/dev': '226:128',
        'hwmon/hwmon2/temp1_input': 52_000,
      },
    ],
    [
      'xe',
      'hwmon/hwmon2/energy2_input',
      {
        'tile0/gt0/freq0/act_freq': 2400,
        'tile0/gt0/gtidle/idle_residency_ms': 7,
        'tile0/gt0/freq0/throttle/status': 1,
        'hwmon/hwmon2/temp2_input': 52_000,
      },
    ],
  ])('%s gives power from its energy, and utilization from its sleep', async (_, energy, files) => {
    const gpu = sysfs(INTEL, { ...files, [energy]: 5e9 });
    const run = hold(gpu);
    await run.seen('power');
    gpu.set({ [energy]: 5e9 + 30e6 });
    await run.seen('power', (watts) => watts > 0);
    const { counters, warnings } = await run.finish();
    expect(peaks(counters)).toMatchObject({ utilization: 100, temperature: 52, clock: 2400, throttling: 1 });
    expect(byName(counters).energy.total).toBeCloseTo(30);
    expect(warnings).toEqual(['Counters that are unsupported on GPU: memory, memoryClock, fan.']);
  });

  test('a file that holds no number costs only its own metric', async () => {
    const gpu = amd();
    gpu.set({ gpu_busy_percent: 'N/A' });
    const { counters, warnings } = await sample(gpu, ['--counters=utilization,clock']);
    expect([peaks(counters), warnings]).toEqual([
      { clock: 2500 },
      [expect.stringContaining('holds no number')],
    ]);
  });
});

test('lavapipe has no counters, and says so', async () => {
  expect(await sample({})).toMatchObject({
    counters: [],
    warnings: [expect.stringMatching(/^llvmpipe.* has no counters/)],
  });
});

describe('createGpuTracer({ counters })', () => {
  test.each(['layer', 'handles'])('writes them to its output through the %s', async (way) => {
    const output = path.join(newFolder(), 'own.gputrace');
    const work = ({ open }, options) => {
      const { gpu, finish } = open(options);
      gpu.run((commands) => commands.timed('blur', 1000));
      return finish();
    };
    const { stats } = await runProgram(work, {
      way,
      env: nvidia().env,
      args: { output, counters: ['power', 'fan'] },
    });
    expect(stats.warnings).toEqual(['Counters that are unsupported on H200: fan.']);
    const { counters } = await (await openTrace(output)).report();
    expect(counters).toMatchObject([{ name: 'power', mean: 412.5, gpu: PCI_ADDRESS }]);
  });

  test.each([
    [['powr'], /counters\[0\] is "powr". Did you mean "power"/],
    ['power', /an array of names/],
  ])('refuses %j', (counters, message) => expect(() => createGpuTracer({ counters })).toThrow(message));
});
