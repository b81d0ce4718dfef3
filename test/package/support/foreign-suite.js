// What the prebuild of every other platform must do, in that platform's own Node.
const path = require('node:path');
const { countRounds } = require('../../support/native-client');
const { WAYS } = require('../../support/program');
const { profiles } = require('../../support/simulated/profiles');
const { steadyWork } = require('../../support/simulated/steady-work');
const { readZones } = require('../../support/trace');
const { durations, expectBetween, expectTrueTimes } = require('../../support/truth');

function foreignSuite(foreign) {
  test(`the program runs on ${foreign.target}`, async () => {
    expect(await foreign.program(() => `${process.platform}-${process.arch}`)).toBe(foreign.target);
  });

  describe.each(WAYS)('through %s', (way) => {
    test.each(['intel', 'mobile'])('%s: every zone lies within clockErrorNs of the truth', async (name) => {
      const args = { rounds: 10, pauseMs: 10 };
      const result = await foreign.program(steadyWork, { way, driver: profiles[name], args });
      expectTrueTimes(result);
      expectBetween(result.zones, result.bounds);
    });
  });

  test('a Worker traces, and process.exit() with a live device leaves a whole trace', async () => {
    const output = path.join(foreign.folder, 'exit é.gputrace');
    const program = async ({ inWorker, open }, output) => {
      const { gpu } = open({ output });
      const work = ({ open }) => {
        const { gpu, finish } = open();
        gpu.run((commands) => commands.timed('worker', 3000));
        return finish().then(({ zones }) => zones.length);
      };
      if ((await inWorker(work).result) !== 1) throw new Error('The Worker has no zone.');
      gpu.run((commands) => commands.timed('main', 5000));
      process.exit(0);
    };
    await foreign.program(program, { args: output, driver: { exitHandler: 'device' } });
    const { zones, complete } = await readZones(output);
    expect(durations(zones)).toContainEqual(['main', 5000]);
    expect(complete).toBe(true);
  });

  test('a tracer that comes after the device says so', async () => {
    const warnings = await foreign.program(async ({ Device, product }) => {
      new Device();
      const tracer = product.createGpuTracer();
      await tracer.close();
      return tracer.stats().warnings;
    });
    expect(warnings.join()).toContain('Vulkan was already in use');
  });

  test.each([
    ['threads', 20, { a: 20, b: 20, c: 20, d: 20 }],
    ['devices', 3, { a: 3, b: 3, c: 3, d: 3 }],
    ['exit', 5, { a: 5 }],
  ])('run times each dispatch of a C++ program: %s', async (mode, rounds, counts) => {
    const command = [...foreign.client, mode, `${rounds}`];
    const trace = await foreign.trace(mode, command, { driver: { exitHandler: 'device' } });
    expect(await countRounds(trace)).toEqual({ counts, processes: 1 });
  });
}

module.exports = { foreignSuite };
