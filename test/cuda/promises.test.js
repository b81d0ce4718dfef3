const { keepsPromises } = require('../support/promises/suite');
const { standIn } = require('./support');

keepsPromises({ title: 'CUDA', gpu: 'cuda', api: 'cuda', env: standIn });
