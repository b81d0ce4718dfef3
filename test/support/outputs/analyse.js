// Reports on a trace that a test writes with a HostTrace.
const path = require('node:path');
const { openTrace } = require('../../..');
const { temporaryDirectory } = require('../process');
const { HostTrace } = require('./host-trace');
const { writeTrace } = require('./trace-writer');

const file = path.join(temporaryDirectory(), 'verdict.gputrace');

/** The findings by type, the counters, and in `ms` the causes that have any time. */
async function analyse(fill, options) {
  writeTrace(file, (add) => fill(new HostTrace(add(options)), add));
  const { findings, counters } = await (await openTrace(file)).report();
  const found = Object.fromEntries(findings.map((finding) => [finding.type, finding]));
  const times = Object.entries(found.causes?.timesNs ?? {}).filter(([, time]) => time > 0);
  return { ...found, counters, ms: Object.fromEntries(times.map(([cause, time]) => [cause, time / 1e6])) };
}

/** A gap from 1 ms to 11 ms, in which the host does what `fill` writes. */
const gap = (fill) => analyse((host) => fill(host.work(0, 1).work(11, 12)));

module.exports = { analyse, gap };
