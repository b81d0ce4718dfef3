/**
 * A program for runProgram: one zone of `ns` in each round, with a pause between. `changes[round]` holds driver
 * settings to apply before that round.
 */
async function steadyWork({ open, sim, now, pause }, { rounds, pauseMs, ns = 20_000, changes = {} }) {
  const { gpu, tracer, queue, finish } = open();
  const [zones, bounds, errorsNs] = [[], [], []];
  const startMs = performance.now();
  for (let round = 0; round < rounds; round++) {
    if (round > 0) await pause(pauseMs);
    if (changes[round]) sim.set(changes[round]);
    const buffer = gpu.record((commands) => commands.timed('work', ns));
    const beforeNs = now();
    queue.submit([buffer]).wait();
    bounds.push({ beforeNs, afterNs: now() });
    buffer.free();
    zones.push(...(await tracer.flush()));
    errorsNs.push(tracer.stats().queues[0].clockErrorNs);
  }
  const [calibrations, elapsedMs] = [sim.count('calibrations'), performance.now() - startMs];
  return finish({ zones, bounds, errorsNs, calibrations, elapsedMs, runs: sim.takeRuns() });
}

module.exports = { steadyWork };
