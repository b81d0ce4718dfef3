// The limits that need a GPU. test/fixtures/h100-evidence.json is what was counted and measured on an NVIDIA H100, of the
// kernels of limits-app.mjs with SCALE=256, and of more-limits-app.mjs.
const { diagnose } = require('../../dist/analysis/limits/limits');
const { formatExplanationHtml } = require('../../dist/outputs/explain/html');
const { formatExplanation } = require('../../dist/outputs/explain/text');
const { PLAIN } = require('../../dist/outputs/terminal');
const recorded = require('../fixtures/h100-evidence.json');
const { KERNELS } = require('../support/explain/more-limits');
const { PLANTED } = require('../support/explain/run');

function explained(name, change = (evidence) => evidence) {
  const { evidence, wgsl } = recorded[name];
  const { medianNs } = evidence.measured;
  return {
    ...{ name, device: 'H100', workgroups: [evidence.workgroups, 1, 1], outputs: 'same', wgsl, warnings: [] },
    dispatch: { number: 4, alike: 5, all: 5 },
    time: { medianNs, intervalNs: [medianNs, medianNs] },
    ...diagnose(change(evidence), wgsl),
  };
}

const typesOf = ({ limits }) => limits.map(({ type }) => type);
const withExperiments = (experiments) => (evidence) => ({
  ...evidence,
  measured: { ...evidence.measured, experiments: { ...evidence.measured.experiments, ...experiments } },
});

test.each(Object.entries(PLANTED))('%s has %s, and nothing that is not so', (name, type) => {
  expect(typesOf(explained(name))).toEqual(name === 'narrow' ? [type, 'boundsChecks'] : [type]);
});

test.each(Object.entries(KERNELS))('%s has its limit among the first two', (name, { limit }) => {
  expect(typesOf(explained(name)).slice(0, 2)).toContain(limit);
});

test('an experiment can rule out what the counts suggest, and without one the counts speak for themselves', () => {
  const { limits } = explained('scatter', withExperiments({ neighbouringAccess: undefined }));
  expect(limits).toMatchObject([{ type: 'scatteredAccess', basis: 'counts', share: null }]);
  // The median is low, but the interval allows for no gain.
  const unsure = { neighbouringAccess: { ratio: 0.5, interval: [0.25, 1] } };
  expect(typesOf(explained('scatter', withExperiments(unsure)))).toEqual([]);
});

test('the terminal says what is left to gain, and has a bar beside the hot line', () => {
  const text = formatExplanation(explained('stream'), { width: 80, style: PLAIN });
  expect(text.replaceAll('\n', ' ')).toMatch(
    /It moves 2\.1\d TB\/s \(6\d% of 3\.1\d TB\/s\).* up to 1\.5 times as fast/,
  );
  expect(text).toMatch(/\n█{8} +100% .* 6 +sink\[i\] = source\[i\] \* 2\.0;\n/);
  expect(Math.max(...text.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80);
});

test.each(Object.keys(PLANTED))('%s lies inside the picture, under its roof', (name) => {
  const html = formatExplanationHtml(explained(name));
  const [x, y, roofY] = /class="gain" d="M(\d+) (\d+)V(\d+)"/.exec(html).slice(1).map(Number);
  expect([x < 720, y < 340, roofY <= y]).toEqual([true, true, true]);
  expect(html).not.toMatch(/NaN|Infinity|undefined/);
});
