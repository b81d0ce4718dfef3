// Reads Perfetto's format into slices, and throws where its importer would drop or misplace one.
const assert = require('node:assert/strict');
const path = require('node:path');
const protobuf = require('protobufjs');

const schema = protobuf.loadSync(process.env.PERFETTO_PROTO ?? path.join(__dirname, 'perfetto.proto'));
const Trace = schema.lookupType('perfetto.protos.Trace');
const [BEGIN, END, INSTANT, COUNTER] = [1, 2, 3, 4];

function readPerfetto(bytes) {
  const { packet: packets } = Trace.toObject(Trace.decode(bytes), { longs: String, arrays: true });
  const tracks = new Map();
  const interned = new Map();
  const lookUp = (table, iid) => interned.get(`${table} ${iid}`) ?? assert.fail(`${table} lacks ${iid}`);
  const events = [];
  for (const { trackDescriptor: track, internedData = {}, trackEvent: event, timestamp } of packets) {
    if (track) {
      const { pid } = track.process ?? tracks.get(track.parentUuid);
      tracks.set(track.uuid, { ...track, pid, open: [] });
    }
    for (const [table, entries] of Object.entries(internedData)) {
      for (const entry of entries) interned.set(`${table} ${entry.iid}`, entry);
    }
    if (!event) continue;
    const annotation = ({ nameIid, uintValue, ...value }) => [
      lookUp('debugAnnotationNames', nameIid).name,
      uintValue ? Number(uintValue) : (value.stringValue ?? value.boolValue ?? value.doubleValue),
    ];
    events.push({
      type: event.type,
      on: tracks.get(event.trackUuid) ?? assert.fail('an event comes before its track'),
      startNs: BigInt(timestamp),
      name: event.nameIid && lookUp('eventNames', event.nameIid).name,
      category: event.categoryIids[0] && lookUp('eventCategories', event.categoryIids[0]).name,
      source: event.sourceLocationIid && lookUp('sourceLocations', event.sourceLocationIid),
      args: Object.fromEntries(event.debugAnnotations.map(annotation)),
      flowOut: event.flowIds[0],
      flowIn: event.terminatingFlowIds[0],
      value: event.doubleCounterValue,
    });
  }

  // The importer sorts by time, and an end closes whatever is innermost on its track.
  const result = { first: packets[0], tracks: [...tracks.values()], slices: [], instants: [], samples: [] };
  for (const { type, on, ...event } of events.sort((a, b) => Number(a.startNs - b.startNs))) {
    const item = { ...event, pid: on.pid, track: on.name, level: on.open.length };
    if (type === BEGIN) result.slices.push((on.open[on.open.length] = item));
    else if (type === INSTANT) result.instants.push(item);
    else if (type === COUNTER) result.samples.push({ ...item, unit: on.counter.unitName });
    else if (type === END) {
      const slice = on.open.pop() ?? assert.fail('a slice ends that never began');
      slice.durationNs = Number(event.startNs - slice.startNs);
    }
  }
  return result;
}

module.exports = { readPerfetto };
