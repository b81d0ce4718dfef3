// The cost of tracing is the cause `tracer`, and no part of the program's times. The traces' times are chosen.
const path = require('node:path');
const { openTrace } = require('../..');
const { HostTrace, ns } = require('../support/outputs/host-trace');
const { writeTrace } = require('../support/outputs/trace-writer');
const { runCli, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const ONLY_PASSES = 16;
const STEP = { stack: ['step /app/app.mjs:10'], line: 12 };

function write(name, fill, options) {
  const file = path.join(directory, `${name}.gputrace`);
  writeTrace(file, (add) => fill(new HostTrace(add(options))));
  return file;
}

async function analyse(fill, options) {
  const { findings, cost } = await (await openTrace(write('own', fill, options))).report();
  const found = Object.fromEntries(findings.map((finding) => [finding.type, finding]));
  const times = Object.entries(found.causes.timesNs).filter(([, time]) => time > 0);
  return { ...found, cost, ms: Object.fromEntries(times.map(([cause, time]) => [cause, time / 1e6])) };
}

const onHost = (ms) => ({ cost: { timestamps: 2, hostTime: ns(ms) } });

test('its time on the host is taken from the code in which it hides', async () => {
  const { ms, verdict, javascript, cost } = await analyse((host) =>
    host.work(0, 1, onHost(0)).work(11, 12, onHost(7)).span('script', 1, 11, STEP),
  );
  expect(ms).toEqual({ gpu: 2, tracer: 7, javascript: 3 });
  expect(javascript.functions).toMatchObject([{ function: 'step', idleNs: ns(3) }]);
  expect(verdict).toMatchObject({ cause: 'tracer', estimated: true });
  expect(verdict.message).toMatch(
    /^Tracing itself takes about 58% .* The GPU waits for JavaScript .* at most 3.00 ms/,
  );
  expect(cost.share).toBeCloseTo(7 / 12, 3);
});

test('so it is before a submit that holds a copy without a time', async () => {
  const withCopy = { cost: { ...onHost(7).cost, unseenWork: ONLY_PASSES, mostUnseen: ns(0.5) } };
  const { ms } = await analyse((host) =>
    host
      .work(0, 1, onHost(0))
      .work(12, 13, { submitted: 11, ...withCopy })
      .span('script', 1, 12, STEP),
  );
  expect(ms).toEqual({ gpu: 2, tracer: 7, javascript: 3.5, untimed: expect.closeTo(0.5, 2) });
});

test("it is not taken from the program's sleep or compiling, nor twice where it has a span", async () => {
  const { ms } = await analyse((host) =>
    host
      .work(0, 1)
      .span('tracer', 1, 3)
      .span('compile', 3, 6)
      .span('idle', 6, 8)
      .span('script', 8, 11, STEP)
      .work(11, 12, onHost(3)),
  );
  expect(ms).toEqual({ gpu: 2, tracer: 3, compile: 3, sleep: 2, javascript: 2 });
});

test('it costs nothing while the GPU has other work', async () => {
  const { ms, cost } = await analyse((host) =>
    host.work(0, 10, onHost(1)).work(10, 20, { submitted: 6, ...onHost(5) }),
  );
  expect([ms, cost.share]).toEqual([{ gpu: 20 }, 0]);
});

/** Frames of 10 ms, each with one dispatch that takes 3 ms untraced. */
const frames = (addedMs) => (host) => {
  for (let at = 0; at < 300; at += 10) {
    host.app.frame(ns(at));
    host.work(at + 1, at + 4 + addedMs, { cost: { timestamps: 2, hostTime: 1 } });
  }
};

test('the GPU time of the verdict and of frames is net of it', async () => {
  const { ms, frames: found, verdict } = await analyse(frames(1), { timestampCost: ns(1) });
  expect(ms).toMatchObject({ gpu: 90, tracer: expect.closeTo(30, 2) });
  expect(found.gpu.medianNs).toBeCloseTo(ns(3), -4);
  expect(verdict.cause).toBe('unknown');
});

test('so are the times of a diff, unless one side does not know the cost', async () => {
  const diff = async (after) => {
    const before = write('before', frames(1), { timestampCost: ns(1) });
    const { total, changes } = JSON.parse((await runCli(['diff', '--format=json', before, after])).stdout);
    return [total, changes[0]].flatMap(({ beforeNs, afterNs }) =>
      [beforeNs, afterNs].map((each) => Math.round(each / 1e6)),
    );
  };
  expect(await diff(write('after', frames(2), { timestampCost: ns(2) }))).toEqual([3, 3, 3, 3]);
  expect(await diff(write('after', frames(1)))).toEqual([4, 4, 4, 4]);
});
