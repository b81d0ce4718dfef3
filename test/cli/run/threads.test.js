// The program's threads, the collector and the sampler at once. scripts/sanitize.js runs this too.
const path = require('node:path');
const { assertClean } = require('../../support/program');
const { traceRun } = require('../../support/run/run');
const { nvidia } = require('../../support/run/stand-ins');
const { directory: built } = require('../../support/simulated/driver');

test.each([[[]], [['--max-size=64kB']], [['--max-size=64kB', '--keep=newest']]])(
  'devices come and go on four threads while counters are sampled, with %j',
  async (limit) => {
    const flags = ['--counters=power,energy', '--counter-rate=1000', ...limit];
    const run = await traceRun([path.join(built, 'vulkan_client'), 'devices', '40'], {
      env: nvidia().env,
      flags,
    });
    assertClean(run);
    expect(await run.report()).toMatchObject({
      complete: true,
      dropped: 0,
      counters: expect.arrayContaining([expect.objectContaining({ peak: 412.5 })]),
    });
  },
);
