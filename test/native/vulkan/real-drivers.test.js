const { lavapipe, swiftShader } = require('../../support/drivers');
const { realDriverSuite } = require('../../support/real-driver-suite');

describe('on lavapipe', () => realDriverSuite(lavapipe));
describe('on SwiftShader', () => realDriverSuite(swiftShader));
