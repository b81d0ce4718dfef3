// The programs with planted waste, as pages under `gpu-tracer run URL`.
const fs = require('node:fs');
const { tracePage } = require('../../../support/pages/run');
const { pageWith, useSite } = require('../../../support/pages/site');

const WASTE = ['rebuilt', 'leak', 'repeatedUpload', 'roundTrip', 'smallWorkgroup', 'tinyDispatches'];
const lines = fs.readFileSync(require.resolve('../../../support/waste.mjs'), 'utf8').split('\n');

/** It takes the place of the lines that need Node, so that all others keep their numbers. */
const PREAMBLE =
  'const [create, globals, tracer] = [() => navigator.gpu, globalThis, false];' +
  'const sleep = (ms) => new Promise((done) => setTimeout(done, ms));' +
  'const process = { argv: [0, 0, location.search.slice(1)] };';
const needsNode = /^import |^const (examples|tracer|\{ create, globals \}) /;
const program = PREAMBLE + lines.map((line) => (needsNode.test(line) ? '' : line)).join('\n');
const urlOf = useSite(__dirname, {
  'waste.mjs': program,
  page: pageWith('import "/waste.mjs"; document.title = "done";'),
});

async function wasteOf(name) {
  const { advice, counts } = await (await tracePage(urlOf(`page?${name}`))).report();
  expect(counts.submits).toBeGreaterThanOrEqual(20);
  return advice.filter(({ type }) => WASTE.includes(type)).map(({ type, line }) => ({ type, line }));
}

test.each([
  ['bindGroups', 'rebuilt'],
  ['textureLeak', 'leak'],
  ['textureUpload', 'repeatedUpload'],
  ['worksBetweenWaits', 'roundTrip'],
  ['smallOverride', 'smallWorkgroup'],
])('%s is found, and nothing else', async (name, type) => {
  const line = 1 + lines.findIndex((text) => new RegExp(`[;,] // (\\w+ )?${name}\\b`).test(text));
  expect(await wasteOf(name)).toEqual([{ type, line }]);
});

test.each(['oneAhead', 'paced'])('%s is no waste', async (name) => {
  expect(await wasteOf(name)).toEqual([]);
});
