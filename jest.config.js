// Tests run against the compiled package in dist/. Some folders have a script of their own, such as
// `npm run test:conda`: test/conda needs conda-forge's packages, test/slow takes minutes, test/gpu needs a GPU, and
// test/package needs the tarball that `npm run package` makes.
const suite = process.env.GPU_TRACER_SUITE;

module.exports = {
  testEnvironment: 'node',
  roots: [suite ? `<rootDir>/test/${suite}` : '<rootDir>/test'],
  testMatch: ['**/*.test.js'],
  testPathIgnorePatterns: suite ? [] : ['<rootDir>/test/(conda|slow|gpu|package)/'],
  // Some tests send functions to child processes as source text, which must stay as it was written.
  transform: {},
  // Software drivers compile their shaders on first use, which takes tens of seconds on a busy machine.
  testTimeout: 180_000,
};
