// Tests run against the compiled package in dist/. Some folders have a script of their own, such as
// `npm run test:conda`: test/conda needs conda-forge's packages, test/cuda needs NVIDIA's headers, test/libraries needs
// large libraries from npm, test/slow takes minutes, test/gpu needs a GPU, and test/package needs the tarball that
// `npm run package` makes.
const suite = process.env.GPU_TRACER_SUITE;

// With this set, each start of Node reads the certificates, which takes longer than the rest of the start. The tests
// start Node over a thousand times, and only test/package uses the network.
if (suite !== 'package') delete process.env.NODE_EXTRA_CA_CERTS;

module.exports = {
  testEnvironment: 'node',
  roots: [suite ? `<rootDir>/test/${suite}` : '<rootDir>/test'],
  testMatch: ['**/*.test.js'],
  testPathIgnorePatterns: suite ? [] : ['<rootDir>/test/(conda|cuda|libraries|slow|gpu|package)/'],
  // Jest would keep one core for itself, which on two cores leaves a single worker, and the tests spend much of their
  // time waiting for child processes. test/gpu shares one GPU and test/package installs system packages, so they
  // keep jest's default.
  ...(suite !== 'gpu' && suite !== 'package' && { maxWorkers: '100%' }),
  // Some tests send functions to child processes as source text, which must stay as it was written.
  transform: {},
  // Software drivers compile their shaders on first use, which takes tens of seconds on a busy machine.
  testTimeout: 180_000,
};
