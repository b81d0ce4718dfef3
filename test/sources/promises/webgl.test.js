const { keepsPromises } = require('../../support/promises/suite');

keepsPromises({ title: 'WebGL', gpu: 'page', api: 'webgl' });
