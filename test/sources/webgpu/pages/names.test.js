// The rows and the advice of pages whose labels are like those of libraries.
const fs = require('node:fs');
const { tracePage } = require('../../../support/pages/run');
const { pageWith, useSite } = require('../../../support/pages/site');

const urlOf = useSite(__dirname, { page: pageWith('import "/names.mjs"') });
const lines = fs.readFileSync(`${__dirname}/names.mjs`, 'utf8').split('\n');
const lineOfPass = 1 + lines.findIndex((line) => line.includes('line of a pass'));

async function trace(query) {
  const run = await tracePage(urlOf(`page?program=${query}`));
  expect(run).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/threw|Error|refused/) });
  const { zones, advice } = await run.report();
  return {
    screen: run.stdout + run.stderr,
    costliest: advice.find(({ type }) => type === 'gpu'),
    counts: (kind) =>
      Object.fromEntries(zones.filter((row) => row.kind === kind).map(({ name, count }) => [name, count])),
  };
}

test('labels that count frames have one row, and labels that recur stay apart', async () => {
  const { counts } = await trace('counters');
  const faces = Object.fromEntries([0, 1, 2, 3, 4, 5].map((face) => [`face ${face}`, 2]));
  const passes = { 'Mip 0 of frame #': 12, 'Mip 1 of frame #': 12, ...faces };
  expect(counts('renderPass')).toEqual(passes);
  expect(counts('label')).toEqual({ ...passes, 'tick #': 12, 'layer 3': 24, 'sky at # s': 12, 'pass-#': 24 });
});

test('the passes of Babylon.js lose their counters, and its draws are named after their shaders', async () => {
  const { counts } = await trace('babylon');
  expect(counts('label')).toEqual({ RenderEncoder: 12, 'blur - RenderPass': 12, MainRenderPass: 12 });
  expect(counts('draw')).toEqual({ default: 12, kernelBlur: 12 });
});

test('passes that are labelled after their begin tell apart draws that have one name', async () => {
  const { counts, screen, costliest } = await trace('playcanvas');
  expect(counts('label')).toEqual({ Shadow: 12, Forward: 12 });
  expect(screen).toMatch(/^zone .*\nForward .*\nShadow /m);
  expect(costliest).toMatchObject({ message: expect.stringMatching(/^Forward is /), line: lineOfPass });
});

test('the advice names the object that has most of a pass', async () => {
  const { costliest } = await trace('objects');
  expect(costliest).toMatchObject({
    message: expect.stringMatching(/^planet in Scene is /),
    line: lineOfPass,
  });
});

test('the advice names the layer that has most of a kernel', async () => {
  const { costliest } = await trace('layers&label=MatMul');
  expect(costliest).toMatchObject({
    message: expect.stringMatching(/^MatMul in wide is /),
    kernel: 'MatMul',
  });
});

test('kernels with a minified label stay apart, and their layers are shown', async () => {
  const { counts, screen, costliest } = await trace('layers&label=e');
  expect(Object.values(counts('dispatch'))).toEqual([12, 12]);
  expect(costliest.message).toMatch(/^wide is /);
  expect(screen).toMatch(/^zone .*\nwide .*\nnarrow /m);
});

test("invalid work is blamed before the driver, and tracing's cost is not compared with it", async () => {
  const { stdout, stderr } = await tracePage(urlOf('page?program=invalid'));
  expect(stdout + stderr).toContain('their work is invalid');
  expect(stdout + stderr).not.toMatch(/newer driver|Tracing took/);
});
