// Random programs of record, nest, submit, resubmit, reset and collect, against the simulated driver's truth.
const { WAYS, runProgram } = require('../../../../support/program');
const { parameters } = require('../../../../support/property-parameters');

const { seed, numRuns } = parameters(200);

test.each(WAYS)(
  'through %s, every zone that ran is delivered once with its true time, or counted',
  async (way) => {
    const totals = await runProgram(
      async (context, parameters) => {
        const fc = context.require('fast-check');
        const [{ program }, { interpret }, { checkOutcome }] = ['programs', 'interpreter', 'oracle'].map(
          (name) => context.require(`../native/vulkan/layer/random-programs/${name}`),
        );
        const totals = { checked: 0, dropped: 0 };
        const property = fc.asyncProperty(program(context.way), async (random) => {
          const { checked, dropped } = checkOutcome(random, await interpret(context, random));
          totals.checked += checked;
          totals.dropped += dropped;
        });
        await fc.assert(property, parameters);
        return totals;
      },
      { way, args: { seed, numRuns }, nodeFlags: ['--no-warnings'], timeoutMs: 170_000 },
    );
    expect(totals.checked).toBeGreaterThan(10 * numRuns);
    expect(totals.dropped).toBeGreaterThan(0);
  },
);

test('no timestamp lies in a suspended pass, whatever is around it, and all other zones are true', async () => {
  const totals = await runProgram(
    async (context, parameters) => {
      const fc = context.require('fast-check');
      const { batch, checkBatch } = context.require('../native/vulkan/layer/random-programs/split-passes');
      const totals = { checked: 0, dropped: 0 };
      const property = fc.asyncProperty(batch, async (random) => {
        const { checked, dropped } = await checkBatch(context, random);
        totals.checked += checked;
        totals.dropped += dropped;
      });
      await fc.assert(property, parameters);
      return totals;
    },
    { args: { seed, numRuns }, nodeFlags: ['--no-warnings'], timeoutMs: 170_000 },
  );
  expect(totals.checked).toBeGreaterThan(2 * numRuns);
  expect(totals.dropped).toBeGreaterThan(numRuns / 10);
});
