// How often a diff of several traces is right, if whole runs of the program differ from each other.
const { diffInputs } = require('../../dist/analysis/diff/diff');
const { readInput } = require('../../dist/cli/diff/read-input');
const { random } = require('../bench/noise');
const { diff, traceOf } = require('./support');

const source = random(7);

/** Three kernels. Each execution of the program has a speed of its own, and so has each kernel in it. */
function execution(factor, spread) {
  const speed = factor * Math.exp(spread * source.normal());
  const kernels = [50_000, 20_000, 3000].map((ns) => ns * speed * Math.exp((spread / 2) * source.normal()));
  return traceOf((program) => {
    for (let i = 0; i < 10; i++)
      program.submit(
        ...kernels.map((ns, k) => ({ name: `kernel ${k}`, ns: ns * Math.exp(0.005 * source.normal()) })),
      );
  });
}

async function poolOf(factor, spread) {
  const pool = [];
  while (pool.length < 300) pool.push(await readInput(execution(factor, spread), { by: ['name'] }));
  return pool;
}

/** The share of 200 comparisons that exit with 1. */
function shareSlower(befores, afters, counts) {
  const draw = (pool, count) => {
    const drawn = new Set();
    while (drawn.size < count) drawn.add(pool[Math.floor(source.uniform() * pool.length)]);
    return [...drawn];
  };
  const isSlower = () =>
    diffInputs(draw(befores, counts[0]), draw(afters, counts[1]), { thresholdPercent: 1.5 }).verdict ===
    'slower';
  return Array.from({ length: 200 }, isSlower).filter(Boolean).length / 200;
}

test('the same program is seldom slower, however much its executions differ', async () => {
  const pool = await poolOf(1, 0.2);
  for (const counts of [
    [2, 2],
    [3, 3],
    [10, 10],
    [5, 1],
    [1, 5],
  ])
    expect(shareSlower(pool, pool, counts)).toBeLessThanOrEqual(0.05);
});

test('with executions that differ by 0.5%, ten of each find a change of 3%, and none that is not there', async () => {
  const [before, after] = [await poolOf(1, 0.005), await poolOf(1.03, 0.005)];
  expect(shareSlower(before, after, [10, 10])).toBeGreaterThanOrEqual(0.95);
  expect(shareSlower(before, before, [10, 10])).toBe(0);
});

test('one disturbed execution among ten does not hide a change', async () => {
  const side = (factor) => Array.from({ length: 10 }, (_, i) => execution(i === 4 ? 3 : factor, 0.005));
  const { total, sides } = await diff(...side(1), '--against', ...side(1.1));
  expect(total).toMatchObject({ verdict: 'slower', ratio: expect.closeTo(1.1, 1) });
  expect(sides.after.totalsNs).toHaveLength(10);
});
