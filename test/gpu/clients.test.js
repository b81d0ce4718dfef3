// Real programs on this machine's own GPU: `npm run test:gpu`.
const { diffSuite } = require('../support/diff-suite');
const { llamaSuite } = require('../support/llama-suite');
const { raySuite } = require('../support/ray-suite');
const { verdictSuite } = require('../support/verdict-suite');
const { wasteSuite } = require('../support/waste-suite');
const { webgpuMarksSuite } = require('../support/webgpu-marks-suite');
const { webgpuQueriesSuite } = require('../support/webgpu-queries/suite');
const { webgpuSuite } = require('../support/webgpu-suite');

const ownDriver = () => ({});

describe('WebGPU', () => webgpuSuite(ownDriver));
describe('WebGPU labels, stacks and zones', () => webgpuMarksSuite(ownDriver));
describe("WebGPU's own timestamps", () => webgpuQueriesSuite(() => ({ env: ownDriver() })));
describe('verdicts', () => verdictSuite(ownDriver));
describe('waste and counts', () => wasteSuite(ownDriver));
describe('llama.cpp', () => llamaSuite(ownDriver));
describe('ray tracing', () => raySuite(ownDriver, 128));
describe('compare', () => diffSuite(ownDriver, 1000));
