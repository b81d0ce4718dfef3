// Tests run against the compiled package in dist/. Two folders are left to .ci/run: test/conda needs
// conda-forge's packages, and test/slow takes minutes. `npm run test:conda` and `npm run test:slow` run them.
const suite = process.env.GPU_TRACER_SUITE;

module.exports = {
  testEnvironment: 'node',
  roots: [suite ? `<rootDir>/test/${suite}` : '<rootDir>/test'],
  testMatch: ['**/*.test.js'],
  testPathIgnorePatterns: suite ? [] : ['<rootDir>/test/conda/', '<rootDir>/test/slow/'],
  // Some tests send functions to child processes as source text, which must stay as it was written.
  transform: {},
  // Software drivers compile their shaders on first use, which takes tens of seconds on a busy machine.
  testTimeout: 180_000,
};
