const { cudaSuite } = require('../support/cuda/suite');
const { standIn } = require('./support');

cudaSuite(() => standIn(12));
