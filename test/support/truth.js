// Compares the zones that a program of program.js returned with the simulated driver's truth.

/** `[name, durationNs]` for each zone, of one kind if that is given. */
const durations = (zones, kind) =>
  zones.filter((zone) => !kind || zone.kind === kind).map((zone) => [zone.name, zone.durationNs]);

const distance = (a, b) => Math.abs(Number(a - b));

/**
 * Expects one zone for each run, in the same order, each within its queue's clockErrorNs of the truth.
 * Returns the largest error.
 */
function expectTrueTimes({ zones, runs, stats }) {
  expect(runs.length).toBeGreaterThan(0);
  expect(zones).toHaveLength(runs.length);
  const errors = zones.map((zone, index) => ({
    index,
    errorNs: Math.max(distance(zone.startNs, runs[index].startNs), distance(zone.endNs, runs[index].endNs)),
    clockErrorNs: stats.queues.find(({ name }) => name === zone.queue).clockErrorNs,
  }));
  expect(errors.filter(({ errorNs, clockErrorNs }) => !(errorNs <= clockErrorNs))).toEqual([]);
  return Math.max(...errors.map(({ errorNs }) => errorNs));
}

/** Expects each zone to lie within the `{ beforeNs, afterNs }` at its index. */
function expectBetween(zones, bounds) {
  expect(zones).toHaveLength(bounds.length);
  const outside = zones.filter(
    (zone, i) => zone.startNs < bounds[i].beforeNs || zone.endNs > bounds[i].afterNs,
  );
  expect(outside).toEqual([]);
}

/** The zones as nested `[label, ...children]`, in order of start. A label is 'kind name durationNs'. */
function tree(zones, parentId = null) {
  return zones
    .filter((zone) => zone.parentId === parentId)
    .map((zone) => {
      const named = ['submit', 'barrier', 'renderPass', 'copy'].includes(zone.kind) ? '' : ` ${zone.name}`;
      return [`${zone.kind}${named} ${zone.durationNs}`, ...tree(zones, zone.id)];
    });
}

module.exports = { durations, expectBetween, expectTrueTimes, tree };
