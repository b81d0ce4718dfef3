// The programs of suite.js that are the same in a process and in a page.

export const times = (count, action) => Array.from({ length: count }, (_, index) => action(index));

const isWork = ({ kind }) => kind === 'dispatch' || kind === 'draw';

export function commonScenarios({ open, startTracer, print, ENDINGS }) {
  async function doWork(count) {
    const gpu = await open();
    times(count, () => gpu.run());
    await gpu.idle();
    return gpu;
  }

  const scenarios = {
    async ends(ending) {
      await doWork(5);
      await ENDINGS[ending]();
    },

    async neverWaits(ending) {
      const gpu = await doWork(1);
      times(4, () => gpu.run());
      await ENDINGS[ending]();
    },

    async ownTracer() {
      const tracer = await startTracer();
      const gpu = await open();
      for (let i = 0; i < 4; i++) await tracer.zone('step', () => (gpu.run(), gpu.idle()));
      print([...(await tracer.close())].filter(isWork).length);
    },

    /** Each round has a zone with its number. */
    async rounds(count) {
      const tracer = await startTracer();
      const gpu = await open();
      for (let i = 0; i < +count; i++) {
        await tracer.zone(`round ${i}`, () => (times(40, () => gpu.run()), gpu.idle()));
        // CUDA's work would otherwise be written so long after its zone's begin that a small ring has lost that.
        if (gpu.recordsLate) await tracer.flush();
      }
      await tracer.close();
    },

    async pendingLimit() {
      const tracer = await startTracer({ maxPendingZones: 2 });
      const gpu = await open();
      gpu.run(2000);
      times(300, () => gpu.run());
      const timed = [...(await tracer.close())].filter(isWork).length;
      print({ timed, ...tracer.stats() });
    },

    async nameLimit() {
      const tracer = await startTracer();
      const gpu = await open();
      const source = { file: 'app.js', line: 1 };
      for (let i = 0; i < 49_200; i++) tracer.zone(`zone ${i}`, () => {}, { source });
      await tracer.flush();
      tracer.zone('late', () => (gpu.runLabelled ? gpu.runLabelled(['late 1', 'late 2']) : gpu.run()));
      const zones = [...(await tracer.close())].filter(({ kind }) => kind === 'zone' || kind === 'label');
      print({ zones: zones.map(({ kind, name }) => `${kind} ${name}`), warnings: tracer.stats().warnings });
    },

    async computes() {
      const gpu = await doWork(20);
      print(await gpu.result());
    },

    async concurrent(detail) {
      const tracer = await startTracer({ detail });
      const gpu = await open();
      [1, 20_000].forEach((size) => gpu.run(size));
      await tracer.flush();
      async function request(size) {
        for (let i = 0; i < 2; i++) await (gpu.run(size), gpu.idle());
      }
      await Promise.all([
        tracer.zone('small', () => request(1)),
        tracer.zone('large', () => request(20_000)),
      ]);
      print([...(await tracer.close())]);
    },

    async untracedDevice() {
      const gpu = await doWork(1);
      const tracer = await startTracer();
      await tracer.zone('step', () => (gpu.run(), gpu.idle()));
      const batch = await tracer.close();
      print({ zones: [...batch].filter(({ kind }) => kind === 'zone'), ...tracer.stats() });
    },
  };
  return { doWork, scenarios };
}
