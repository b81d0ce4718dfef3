// The tests of any real driver, on this machine's own GPU.
const { runProgram } = require('../support/program');
const { realDriverSuite } = require('../support/real-driver-suite');

// A program gets the simulated driver unless these two are given.
const { VK_DRIVER_FILES, VK_ICD_FILENAMES } = process.env;
const ownDriver = () => ({ VK_DRIVER_FILES, VK_ICD_FILENAMES });

realDriverSuite(ownDriver);

test('the cost of a timestamp is measured, and dispatches get net times', async () => {
  const { zones, stats } = await runProgram(
    ({ open }) => {
      const { gpu, finish } = open({ detail: 'dispatch' }, { queuesPerFamily: 1 });
      gpu.run((commands) => commands.dispatch(1).barrier().dispatch(1));
      return finish();
    },
    { env: ownDriver() },
  );
  const dispatches = zones.filter(({ kind }) => kind === 'dispatch');
  expect(dispatches.map(({ netNs, durationNs }) => netNs >= 0 && netNs < durationNs)).toEqual([true, true]);
  expect(stats.cost.gpuNs).toBeGreaterThan(0);
});
