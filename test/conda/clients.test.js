// Dawn on a current lavapipe, loader and validation layer.
const { condaLavapipe, condaValidation } = require('../support/drivers');
const { webgpuSuite } = require('../support/webgpu-suite');

webgpuSuite(condaLavapipe, condaValidation);
