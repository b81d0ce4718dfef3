// Tests run against the compiled package in dist/. Those under test/conda need conda-forge's packages, so only
// `npm run test:conda` includes them.
const conda = process.env.GPU_TRACER_TEST_CONDA === '1';

module.exports = {
  testEnvironment: 'node',
  roots: [conda ? '<rootDir>/test/conda' : '<rootDir>/test'],
  testMatch: ['**/*.test.js'],
  testPathIgnorePatterns: conda ? [] : ['<rootDir>/test/conda/'],
  transform: {},
  // Software drivers compile their shaders on first use, which takes tens of seconds on a busy machine.
  testTimeout: 180_000,
};
