const { lavapipe, swiftShader, validation } = require('../../support/drivers');
const { validationSuite } = require('../../support/validation-suite');

describe('on lavapipe', () => validationSuite(() => ({ ...lavapipe(), ...validation() })));
// It does not draw in tiles, so it gets the timestamps inside passes too.
describe('on SwiftShader', () => validationSuite(() => ({ ...swiftShader(), ...validation() })));
