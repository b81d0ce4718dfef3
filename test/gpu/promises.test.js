// What every source promises, on this machine's own GPU.
const { keepsPromises } = require('../support/promises/suite');

const env = () => ({});

describe.each([
  { title: 'The layer', gpu: 'layer', api: 'vulkan' },
  { title: 'Queries', gpu: 'queries', api: 'webgpu' },
  { title: 'CUDA', gpu: 'cuda', api: 'cuda' },
])('$title', (source) => keepsPromises({ ...source, env }));
