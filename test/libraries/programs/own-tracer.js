// For `node --require`: traces the main thread of a program as if that had called createGpuTracer() itself. When the
// program is over, it saves the tracer's last batch as batch.json, and what a second reader got as reader.json.
//
// TRACER holds the options, with these besides: `loadsFirst` lists modules to load before the tracer, and `isSecond` has
// another tracer come and go before it.
const fs = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const save = (file, batch) =>
  fs.writeFileSync(file, JSON.stringify({ zones: [...batch], warnings: batch.warnings }));

function trace({ loadsFirst = [], isSecond, ...options }) {
  const { createGpuTracer } = require('../../..');
  const { SessionReader } = require('../../../dist/sources/common/session-reader');
  const { openRecordReader } = require('../../../dist/sources/native/record-reader');
  for (const name of loadsFirst) require(name);
  if (isSecond) createGpuTracer().closeSync();
  const tracer = createGpuTracer(options);
  const reader = new SessionReader(openRecordReader(tracer.session.id, { hostEvents: true }), true);
  process.once('beforeExit', async () => {
    save('batch.json', await tracer.close());
    save('reader.json', reader.drain());
  });
}

if (isMainThread) trace(JSON.parse(process.env.TRACER));
