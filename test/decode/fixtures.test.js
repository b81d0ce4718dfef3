// A file of each released format. They are never written again: every later release must read them, whole.
const path = require('node:path');
const { runCli } = require('../support/process');
const { readZones } = require('../support/trace');

const fixture = (name) => path.join(__dirname, '../fixtures', name);

test('a trace of version 1', async () => {
  const read = JSON.parse(JSON.stringify(await readZones(fixture('v1.gputrace'))));
  const { zones, dropped } = require(fixture('v1.zones.json'));
  expect(read).toMatchObject({ zones, dropped, complete: true });
  expect(new Set(zones.map((zone) => zone.kind)).size).toBe(8);
});

test('a measurement of version 1', async () => {
  const file = fixture('v1.measurement.json');
  const { rows } = JSON.parse((await runCli(['diff', file, file, '--format', 'json'])).stdout);
  expect(rows).toMatchObject([{ name: 'blur', verdict: 'same', before: { medianNs: 20_000, count: 10 } }]);
});
