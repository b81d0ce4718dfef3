// Benchmarks through Dawn, on a current lavapipe and validation layer.
const { benchWebGpuSuite } = require('../support/bench-webgpu-suite');
const { condaLavapipe, condaValidation } = require('../support/drivers');

benchWebGpuSuite(() => ({ ...condaLavapipe(), ...condaValidation() }));
