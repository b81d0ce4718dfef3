// Real programs on Debian's drivers. Dawn rejects Debian's lavapipe.
const { lavapipe, swiftShader, validation } = require('../support/drivers');
const { llamaSuite } = require('../support/llama-suite');
const { webgpuSuite } = require('../support/webgpu-suite');

describe('SwiftShader', () => webgpuSuite(swiftShader, validation));
describe('lavapipe', () => llamaSuite(lavapipe, validation));
