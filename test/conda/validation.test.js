const { condaLavapipe, condaValidation } = require('../support/drivers');
const { validationSuite } = require('../support/validation-suite');

validationSuite(() => ({ ...condaLavapipe(), ...condaValidation() }));
