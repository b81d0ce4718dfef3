const { keepsPromises } = require('../../support/promises/suite');

keepsPromises({ title: 'Pages', gpu: 'page', api: 'webgpu' });
