const { swiftShader, validation } = require('../../support/drivers');
const { webgpuMarksSuite } = require('../../support/webgpu-marks-suite');

describe('on SwiftShader', () => webgpuMarksSuite(swiftShader, validation));
