// Puts a Tracy capture and a trace into one form, to be compared.
const { zonesOf } = require('./traces');

/** Zones as sorted lines, with starts counted from the first. */
function lines(zones) {
  const first = zones.reduce((least, { start }) => (start < least ? start : least), zones[0].start);
  return zones
    .map(({ context, name, start, duration }) => `${context} ${start - first} ${duration} ${name}`)
    .sort();
}

async function expectedLines(file) {
  const zones = await zonesOf(file);
  return lines(
    zones.map(({ queue, pid, name, startNs, durationNs }) => {
      return { context: `${queue} (pid ${pid})`, name, start: startNs, duration: durationNs };
    }),
  );
}

module.exports = { expectedLines, lines };
