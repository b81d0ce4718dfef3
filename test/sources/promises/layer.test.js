const { swiftShader } = require('../../support/drivers');
const { keepsPromises } = require('../../support/promises/suite');

keepsPromises({ title: 'The layer', gpu: 'layer', api: 'vulkan', env: swiftShader });
