// Tests of what only a real driver can show: whether its calls block, and whether its timestamps make sense.
const { WAYS, runProgram } = require('./program');
const { expectBetween } = require('./truth');
const { expectWorkoutZones, workout } = require('./workout');

/** `environment()` selects the driver. */
function realDriverSuite(environment) {
  describe.each(WAYS)('through %s', (way) => {
    const run = (program, args) => runProgram(program, { way, args, env: environment() });

    test('nothing blocks behind work that waits for the host', async () => {
      const { early, code, zones } = await run(async ({ open, failure, sleep }) => {
        const { gpu, tracer, queue, finish } = open();
        const semaphore = gpu.timeline();
        const [again, waits] = ['again', 'waits'].map((name) =>
          gpu.record((commands) => commands.timed(name, 1)),
        );
        queue.submit([again]).wait();
        queue.submit([waits], { waits: [[semaphore, 1]] }).submit([again]);
        const early = [...tracer.collect()];
        while (early.length + tracer.stats().dropped === 0)
          early.push(...(await sleep(5).then(() => tracer.collect())));
        const code = await failure(() => tracer.flush({ timeoutMs: 30 }));
        gpu.signal(semaphore, 1);
        return finish({ early, code });
      });
      expect(code).toBe('ERR_TIMEOUT');
      expect([early, zones].map((list) => list.map((zone) => zone.name))).toEqual([
        ['again'],
        ['waits', 'again'],
      ]);
    });

    test("each run of a reused buffer lies within the program's own timestamps around it", async () => {
      const { zones, ownNs, bounds } = await run(({ open, now }) => {
        const { gpu, queue, finish } = open();
        const [pool, fence] = [gpu.timestampPool(4), gpu.create('Fence')];
        const buffer = gpu.record((commands) => {
          commands.resetQueries(pool, 4).timestamp(pool, 0);
          commands.zone('work', () => commands.timestamp(pool, 1).dispatch(2000).timestamp(pool, 2));
          commands.timestamp(pool, 3);
        });
        const [ownNs, bounds] = [[], []];
        for (let i = 0; i < 100; i++) {
          const beforeNs = now();
          queue.submit([buffer], { fence });
          gpu.waitForFence(fence);
          bounds.push({ beforeNs, afterNs: now() });
          const ticks = gpu.readTimestamps(pool, 4);
          const between = (from, to) => Number(ticks[to] - ticks[from]) * gpu.instance.timestampPeriod;
          ownNs.push([between(1, 2), between(0, 3)]);
        }
        return finish({ ownNs, bounds });
      });
      expectBetween(zones, bounds);
      // A duration may be corrected for drift, by parts in ten thousand.
      const fits = ({ durationNs }, i) =>
        durationNs >= 0.999 * ownNs[i][0] && durationNs <= 1.001 * ownNs[i][1];
      expect(zones.filter((zone, i) => !fits(zone, i))).toEqual([]);
    });

    test('the workout gives all its zones', async () => {
      expectWorkoutZones(await run(workout, { detail: 'draw' }));
    });
  });
}

module.exports = { realDriverSuite };
