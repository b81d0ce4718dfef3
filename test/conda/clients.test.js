// Dawn on a current lavapipe, loader and validation layer.
const { webgpuSuite } = require('../clients/webgpu-suite');
const { condaLavapipe, condaValidation } = require('../support/drivers');

webgpuSuite(condaLavapipe, condaValidation);
