// Real programs on this machine's own GPU: `npm run test:gpu`.
const { llamaSuite } = require('../clients/llama-suite');
const { webgpuSuite } = require('../clients/webgpu-suite');

const ownDriver = () => ({});

describe('WebGPU', () => webgpuSuite(ownDriver));
describe('llama.cpp', () => llamaSuite(ownDriver));
