/** Everything in a trace file, through the public reader. */
async function readZones(file) {
  const contents = { zones: [], dropped: 0, warnings: [], complete: true };
  for await (const batch of require('../..').readTrace(file)) {
    for (const zone of batch) contents.zones.push(zone);
    contents.dropped += batch.dropped;
    contents.warnings.push(...batch.warnings);
    contents.complete = batch.complete;
  }
  return contents;
}

module.exports = { readZones };
