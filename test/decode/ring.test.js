// A trace that keeps its newest work, read while it is written.
const fs = require('node:fs');
const { tracePieces } = require('../../dist/decode/read-trace');
const { Fields } = require('../support/outputs/fields');
const { MS, file, reportOf, submit, trace } = require('../support/outputs/timed-work');

test('a rotation during the reading skips nothing, and repeats nothing', async () => {
  const ring = file('ring');
  fs.writeFileSync(`${ring}.older`, 'first ');
  fs.writeFileSync(ring, 'second ');
  let text = '';
  for await (const piece of tracePieces(ring)) {
    if (text === '') {
      fs.renameSync(ring, `${ring}.older`);
      fs.writeFileSync(ring, 'third');
    }
    text += piece;
  }
  expect(text).toBe('first second ');
});

test('a zone whose beginning was given up is counted, and no queue is blamed', async () => {
  const { dropped, warnings } = await reportOf(
    trace((app) => {
      submit(app, 0, [['blur', 1]]);
      app.record(
        'windowEnd',
        new Fields()
          .uint(77, 1)
          .u64(app.originNs + BigInt(2 * MS))
          .uint(0),
      );
    }),
  );
  expect([dropped, warnings]).toEqual([
    1,
    [expect.stringContaining('began before the work that the trace has kept')],
  ]);
});

test.each([
  [0, 'run --cpu tells'],
  [1, 'The samples of JavaScript do not cover that time'],
])('where it has no samples and "sampled" is %i, the verdict says "%s"', async (sampled, text) => {
  const idle = trace((app) => [0, 100].forEach((ms) => submit(app, ms, [['blur', 1]])), {
    extra: { sampled },
  });
  expect((await reportOf(idle)).found('verdict')[0].message).toContain(text);
});
