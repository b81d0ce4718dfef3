// The property: every zone that ran is delivered once with its true time, or counted.
const assert = require('node:assert/strict');

/** The kinds whose truth the program fixes, at each detail. Submissions and stretches between barriers are left aside. */
const KINDS = {
  zones: ['zone'],
  submit: ['zone'],
  barrier: ['zone'],
  dispatch: ['zone', 'label', 'dispatch', 'renderPass'],
  draw: ['zone', 'label', 'dispatch', 'renderPass', 'draw'],
};

/** Gives each submit the zones that it owes, with their true times. */
function addTruth(submits, runs, kinds, queues) {
  const left = [0, 1].map((queue) => runs.filter((run) => run.queue === queue));
  for (const submit of submits) {
    submit.owed = submit.recordings.flatMap((recording, index) => {
      const { works, spans, usage } = recording;
      // A simultaneous-use buffer is timed where one queue keeps its runs in order, and only once in a submit.
      const excused =
        usage === 'simultaneous' && (queues > 1 || submit.recordings.includes(recording, index + 1));
      const own = left[submit.queue].splice(0, works);
      assert.equal(own.length, works, 'all submitted work ran');
      return spans
        .filter(({ kind }) => kinds.includes(kind))
        .map((span) => ({ ...span, excused, startNs: own[span.first].startNs, endNs: own[span.last].endNs }));
    });
    // Two runs of one buffer may look alike, and a zone must be matched first with the one that is not excused.
    submit.owed.sort((a, b) => a.excused - b.excused);
  }
  assert.deepEqual(left, [[], []], 'no other work ran');
}

function checkZone(zone, owed, errorNs) {
  const index = owed.findIndex(
    ({ kind, name = zone.name, startNs, endNs }) =>
      kind === zone.kind &&
      name === zone.name &&
      Math.abs(Number(endNs - startNs) - zone.durationNs) <= 1 &&
      Math.abs(Number(startNs - zone.startNs)) <= errorNs,
  );
  assert.ok(index >= 0, `no work matches ${JSON.stringify(zone)}`);
  return owed.splice(index, 1)[0];
}

/** Throws unless the property holds. Returns how many zones were checked and how many were dropped. */
function checkOutcome({ detail, maxPendingZones, queuesPerFamily }, { zones, stats, submits, runs }) {
  addTruth(submits, runs, KINDS[detail], queuesPerFamily);
  const checked = zones.filter(({ kind }) => KINDS[detail].includes(kind));
  const names = new Map(zones.map((zone) => [zone.id, zone.name]));
  for (const zone of checked) {
    const submit = submits.find(
      ({ beforeNs, afterNs }) => zone.submitNs >= beforeNs && zone.submitNs <= afterNs,
    );
    assert.ok(submit, `no submit was made at the submitNs of ${JSON.stringify(zone)}`);
    const truth = checkZone(
      zone,
      submit.owed,
      stats.queues.find(({ name }) => name === zone.queue).clockErrorNs,
    );
    if (detail === 'zones' && !maxPendingZones) assert.equal(names.get(zone.parentId), truth.parent);
  }

  const missing = submits.flatMap(({ owed }) => owed);
  if (detail === 'zones') assert.equal(stats.dropped, missing.length, 'drops are counted exactly');
  else assert.ok(stats.dropped >= missing.length, `${missing.length} are missing, ${stats.dropped} counted`);
  if (!maxPendingZones)
    assert.deepEqual(
      missing.filter(({ excused }) => !excused),
      [],
    );
  assert.deepEqual([stats.delivered, stats.pending, stats.invalid], [zones.length, 0, 0]);
  return { checked: checked.length, dropped: missing.length };
}

module.exports = { checkOutcome };
