// The limits that `explain` names on this machine's own GPU. The sizes suit a large one.
const { KERNELS } = require('../support/explain/more-limits');
const { explainPlanted, newProject, PLANTED, programOf } = require('../support/explain/run');

const ownDriver = () => ({});
const typesOf = ({ limits }) => limits.map(({ type }) => type);

test.each(Object.entries(PLANTED))('%s has %s first', async (name, type) => {
  const report = await explainPlanted(newProject(ownDriver), name, { SCALE: '256' });
  expect(typesOf(report)[0]).toBe(type);
  expect(report.roofline.mostGain).toBeGreaterThanOrEqual(1);
});

test.each(Object.entries(KERNELS))('%s has its limit among the first two', async (name, { limit }) => {
  const report = await newProject(ownDriver).json([
    'explain',
    name,
    '--',
    ...programOf('more-limits-app.mjs', name),
  ]);
  expect(typesOf(report).slice(0, 2)).toContain(limit);
});
