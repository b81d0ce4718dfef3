// Dawn and a ray tracer on a current lavapipe, loader and validation layer.
const { condaLavapipe, condaValidation } = require('../support/drivers');
const { diffSuite } = require('../support/diff-suite');
const { raySuite } = require('../support/ray-suite');
const { verdictSuite } = require('../support/verdict-suite');
const { webgpuSuite } = require('../support/webgpu-suite');

describe('WebGPU', () => webgpuSuite(condaLavapipe, condaValidation, { tiles: true }));
describe('verdicts', () => verdictSuite(condaLavapipe, condaValidation));
describe('ray tracing', () => raySuite(condaLavapipe, 32, condaValidation));
describe('compare', () => diffSuite(condaLavapipe, 32));
