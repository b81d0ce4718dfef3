// gpu-tracer/bench and gpu-tracer/otel may be given a tracer from another installed release. They reach it through
// keys from Symbol.for(), so what lies behind those keys is a promise too.
const { runProgram } = require('../support/program');

test("a tracer's access for benchmarks has the members that the first release calls", async () => {
  const kinds = await runProgram(async ({ open }) => {
    const { gpu, tracer, finish } = open({ detail: 'dispatch' });
    const access = await tracer[Symbol.for('gpu-tracer.lease')]();
    const kinds = [];
    access.divert((batch) => kinds.push(...[...batch].map(({ kind }) => kind)));
    access.coarsen(true);
    gpu.run((commands) => commands.dispatch(10));
    await access.flush();
    kinds.push(access.attached, access.devices().length);
    access.release();
    await finish();
    return kinds;
  });
  expect(kinds).toEqual(['submit', true, 1]);
});

test("instrument() refuses the first release's tracer, and says why", () => {
  const method = () => {};
  const keys = { [Symbol.for('gpu-tracer.lease')]: method, [Symbol.for('gpu-tracer.watch')]: method };
  expect(() => require('gpu-tracer/otel').instrument({ flush: method, subscribe: method, ...keys })).toThrow(
    /another version of gpu-tracer/,
  );
});

test("the first release's instrument() is refused, and does not take the tracer for a disabled one", async () => {
  const code = await runProgram(async ({ open, failure }) => {
    const { tracer, finish } = open();
    const code = await failure(() => tracer[Symbol.for('gpu-tracer.watch')]({}));
    await finish();
    return code;
  });
  expect(code).toBe('ERR_INVALID_ARGUMENT');
});
