// The tests of any real driver, on this machine's own GPU.
const { realDriverSuite } = require('../support/real-driver-suite');

realDriverSuite(() => ({}));
