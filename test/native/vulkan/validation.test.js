const { lavapipe, swiftShader, validation } = require('../../support/drivers');
const { validationSuite } = require('../../support/validation-suite');

// Debian's validation layer can deadlock if one thread polls a fence while another signals the semaphore that its submit
// waits for. So only the current layer, in test/conda, sees a submit that waits for the host.
const WORKOUT = { signalsFirst: true };

describe('on lavapipe', () => validationSuite(() => ({ ...lavapipe(), ...validation() }), WORKOUT));
// It does not draw in tiles, so it gets the timestamps inside passes too.
describe('on SwiftShader', () => validationSuite(() => ({ ...swiftShader(), ...validation() }), WORKOUT));
