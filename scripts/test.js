// `npm test`: sets up a fresh clone, builds, and runs the tests. Arguments go to jest.
const { PACKAGES, setUp } = require('./support/setup');
const { attempt } = require('./support/shell');

setUp({ ...PACKAGES.swiftShader, ...PACKAGES.test });
process.exitCode = attempt(process.execPath, [require.resolve('jest/bin/jest'), ...process.argv.slice(2)]);
