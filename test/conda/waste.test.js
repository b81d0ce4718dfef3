const { condaLavapipe } = require('../support/drivers');
const { wasteSuite } = require('../support/waste-suite');

wasteSuite(condaLavapipe);
