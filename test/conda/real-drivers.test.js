const { condaLavapipe, condaLoader } = require('../support/drivers');
const { realDriverSuite } = require('../support/real-driver-suite');

realDriverSuite(() => ({ ...condaLavapipe(), ...condaLoader() }));
