const { runProgram } = require('../support/program');

test('one submission whose events outgrow a record is split, and keeps every zone', async () => {
  const [rounds, each] = [10, 250_000];
  const { counts, submits, dropped, size } = await runProgram(
    async ({ open, product, directory, require }, { rounds, each }) => {
      const output = `${directory}/large.gputrace`;
      const { gpu, queue, tracer } = open({
        detail: 'dispatch',
        output,
        maxPendingZones: 4e6,
        maxRetainedZones: 1,
      });
      const record = (commands) => {
        for (let i = 0; i < each; i++) commands.dispatch(200);
      };
      queue.submit(Array.from({ length: rounds }, () => gpu.record(record))).wait();
      await tracer.close({ timeoutMs: 100_000 });
      const result = { counts: {}, submits: [], dropped: 0, size: require('node:fs').statSync(output).size };
      for await (const batch of product.readTrace(output)) {
        result.dropped += batch.dropped;
        for (const { kind, durationNs } of batch) {
          if (kind === 'dispatch') result.counts[durationNs] = (result.counts[durationNs] ?? 0) + 1;
          if (kind === 'submit') result.submits.push(durationNs);
        }
      }
      return result;
    },
    { args: { rounds, each }, driver: { keepRuns: false }, nodeFlags: ['--no-warnings'], timeoutMs: 170_000 },
  );
  expect(size).toBeGreaterThan(16 * 2 ** 20);
  expect({ counts, submits, dropped }).toEqual({
    counts: { 200: rounds * each },
    submits: [200 * rounds * each],
    dropped: 0,
  });
});
