const { swiftShader } = require('../../support/drivers');
const { keepsPromises } = require('../../support/promises/suite');

keepsPromises({ title: 'Queries', gpu: 'queries', api: 'webgpu', env: swiftShader });
