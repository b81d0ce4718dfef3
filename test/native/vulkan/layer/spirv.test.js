// The SPIR-V name reader on damaged modules. test/support/native/spirv_fuzz.cc holds the properties.
const path = require('node:path');
const { run } = require('../../../support/process');
const { parameters } = require('../../../support/property-parameters');
const { directory } = require('../../../support/simulated/driver');

test('it finds the names in a sound module, and reads nothing outside a damaged one', async () => {
  const { seed, numRuns } = parameters(50_000);
  const { status, stdout, stderr } = await run(path.join(directory, 'spirv_fuzz'), [`${seed}`, `${numRuns}`]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  // Most damage leaves some names, so the reader was driven past the header.
  expect(Number(stdout)).toBeGreaterThan(numRuns);
});
