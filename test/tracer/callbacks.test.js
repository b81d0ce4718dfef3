// Any call of a tracer, from any function that the tracer calls, is safe or throws a coded error.
const { WAYS, runProgram } = require('../support/program');

test.each(WAYS)('through %s, every call is made from every kind of callback', async (way) => {
  const outcomes = await runProgram(
    async ({ open, failure, sleep }) => {
      const CALLS = {
        collect: ({ tracer }) => tracer.collect(),
        flush: ({ tracer }) => tracer.flush(),
        flushSync: ({ tracer }) => tracer.flushSync(),
        close: ({ tracer }) => tracer.close(),
        closeSync: ({ tracer }) => tracer.closeSync(),
        stats: ({ tracer }) => tracer.stats(),
        frame: ({ tracer }) => tracer.frame(),
        zone: ({ tracer }) => tracer.zone('inner', () => {}),
        subscribe: ({ tracer }) => tracer.subscribe(() => {})(),
        discard: ({ tracer, gpu }) =>
          tracer.discard(gpu.record((commands) => commands.timed('unused', 1)).handle),
        submit: ({ tracer, queue }) => tracer.submit(queue.handle, [], () => 0),
      };
      const subscribing = (step) => (opened, callback) => {
        opened.tracer.subscribe(callback);
        opened.queue.submit([opened.buffer]).wait();
        return step(opened);
      };
      // A tracer reads its records by itself after some hundred submits or windows.
      const often = (step) => (opened) => {
        while (!opened.called) step(opened);
        step(opened);
      };
      const PLACES = {
        'a subscriber, in submit()': subscribing(often(({ queue, buffer }) => queue.submit([buffer]).wait())),
        'a subscriber, in zone()': subscribing(often(({ tracer }) => tracer.zone('outer', () => {}))),
        'a subscriber, in flush()': subscribing(({ tracer }) => tracer.flush()),
        'a subscriber, in flushSync()': subscribing(({ tracer }) => tracer.flushSync()),
        'a subscriber, in close()': subscribing(({ tracer }) => tracer.close()),
        'a subscriber, in closeSync()': subscribing(({ tracer }) => tracer.closeSync()),
        'the work of a window': ({ tracer }, callback) => tracer.zone('outer', callback),
        'the function of submit()': ({ tracer, queue, buffer }, callback) =>
          tracer.submit(queue.handle, [buffer.handle], () => (callback(), -1)),
      };
      const outcomes = [];
      for (const [place, enter] of Object.entries(PLACES)) {
        for (const [call, make] of Object.entries(CALLS)) {
          const opened = open();
          opened.buffer = opened.gpu.record((commands) => commands.timed('work', 10));
          let inner;
          const callback = () => {
            if (opened.called) return;
            opened.called = true;
            inner = failure(() => make(opened));
          };
          const outer = await failure(() => enter(opened, callback));
          outcomes.push({ place, call, outer, inner: await inner });
          opened.tracer.closeSync();
          opened.gpu.tracer = null;
          opened.gpu.destroy();
          await sleep(0);
        }
      }
      return outcomes;
    },
    { way, nodeFlags: ['--no-warnings'] },
  );
  const isCoded = (outcome) => /^(none|ERR_CLOSED|ERR_INVALID_ARGUMENT)$/.test(outcome);
  expect(outcomes.filter(({ outer, inner }) => !isCoded(outer) || !isCoded(inner))).toEqual([]);
  expect(outcomes).toContainEqual({
    place: 'a subscriber, in submit()',
    call: 'closeSync',
    outer: 'ERR_CLOSED',
    inner: 'none',
  });
});
