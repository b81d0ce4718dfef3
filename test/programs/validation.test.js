const { lavapipe, validation } = require('../support/drivers');
const { validationSuite } = require('../support/validation-suite');

validationSuite(() => ({ ...lavapipe(), ...validation() }));
