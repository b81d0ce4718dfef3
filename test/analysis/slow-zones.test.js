// Single runs of zones: outliers, `--zone` and `--slowest`.
const fs = require('node:fs');
const { openTrace } = require('../..');
const { swiftShader } = require('../support/drivers');
const { MS, file, refusal, reportOf, submit, trace } = require('../support/outputs/timed-work');
const { root, runCli, runNode } = require('../support/process');
const { traceRun } = require('../support/run/run');

const [SUBMIT, COMPILE, WAIT] = [1, 2, 3];

/**
 * Rounds of three concurrent requests, 1,000 ms apart. Each submits at once, and has 1 ms of work that runs in turn, in a
 * zone "model" of its own. `change` may give a request other figures: `gpuMs`, `groups`, `compileMs` before its submit, or
 * `afterMs` for which its code holds the thread once its work is done.
 */
function service(change, { rounds = 30, ...options } = {}) {
  return trace((app) => {
    app.thread(1, 'main');
    const span = (name, fromMs, toMs, attributes) =>
      app.hostSpan({ thread: 1, name, start: fromMs * MS, end: toMs * MS, attributes });
    for (let round = 0; round < rounds; round++) {
      let [hostMs, gpuFreeMs] = [1000 * round, 0];
      const requests = [0, 1, 2].map((index) => {
        const { gpuMs = 1, groups = 4, compileMs = 0, afterMs = 0 } = change(round, index) ?? {};
        const id = app.beginWindow('request', hostMs * MS, { isScoped: true });
        if (compileMs)
          span('createComputePipeline', hostMs, (hostMs += compileMs), { activity: COMPILE, owner: id });
        const inner = app.beginWindow('model', hostMs * MS, { isScoped: true, parent: id });
        const [start, end] = [
          Math.max(hostMs, gpuFreeMs),
          (gpuFreeMs = Math.max(hostMs, gpuFreeMs) + gpuMs),
        ].map((ms) => ms * MS);
        span('vkQueueSubmit', hostMs, hostMs, { activity: SUBMIT });
        app.submitter(inner);
        app.submit({
          submitted: hostMs * MS,
          start,
          end,
          zones: [{ name: 'score', start, end, groups: [groups, 1, 1] }],
        });
        app.endWindow(inner, hostMs * MS);
        return { id, waitsMs: hostMs, doneMs: gpuFreeMs, afterMs };
      });
      for (const { id, waitsMs, doneMs, afterMs } of requests) {
        span('onSubmittedWorkDone', waitsMs, (hostMs = Math.max(hostMs, doneMs)), {
          activity: WAIT,
          async: 1,
          owner: id,
        });
        if (afterMs)
          app.cpuTime({ thread: 1, start: hostMs * MS, end: (hostMs + afterMs) * MS, cpu: afterMs * MS });
        app.endWindow(id, (hostMs += afterMs) * MS);
      }
    }
  }, options);
}

const at = (wantedRound, wantedIndex, figures) => (round, index) =>
  round === wantedRound && index === wantedIndex ? figures : undefined;
const larger = service(at(20, 1, { gpuMs: 300, groups: 1200 }));

test('the culprit is found unasked, and told apart from the request that waited for it and took longer', async () => {
  const { found } = await reportOf(larger);
  expect(found('slowZone')).toMatchObject([
    {
      name: 'request',
      atNs: 20_000 * MS,
      elapsedNs: 301 * MS,
      ownNs: 300 * MS,
      queuedNs: MS,
      hostNs: 0,
      ahead: [{ name: 'request', kind: 'zone', count: 1, totalNs: MS }],
      behind: [{ name: 'request', kind: 'zone', count: 1, maxNs: 300 * MS }],
      extras: [{ name: 'score', totalNs: 300 * MS, typicalNs: MS, workgroups: 1200, typicalWorkgroups: 4 }],
      of: 90,
      isSlowest: true,
    },
  ]);
  expect(found('slowZone')[0].message).toBe(
    'One "request" of 90, at 20 s, took 301 ms (typically 2.00 ms): 300 ms of its own GPU work, 1.00 ms queued behind ' +
      '1 "request", and 0 ns on the host. It held "score" on the GPU for 300 ms with 1,200 workgroups (typically 1.00 ms ' +
      'with 4). Behind it in the queue, 1 "request" waited 300 ms for it.',
  );
});

test.each([
  [
    'compiles',
    at(20, 1, { compileMs: 200 }),
    { causesNs: { compile: 200 * MS }, extras: [{ name: 'createComputePipeline', typicalCount: 0 }] },
  ],
  [
    'holds the thread after its work',
    at(20, 0, { afterMs: 200 }),
    { causesNs: { cpu: 200 * MS }, extras: [] },
  ],
])('a request that %s is blamed, and not those that it held up', async (_, change, expected) => {
  const path = service(change);
  for (const flags of [[], ['--zone=request', '--slowest']])
    expect((await reportOf(path, ...flags)).found('slowZone')).toMatchObject([
      { ownNs: MS, hostNs: 200 * MS, ...expected },
    ]);
});

test.each([
  ['none is slow', service(() => {})],
  ['only the first are', service((round) => (round === 0 ? { gpuMs: 300 } : undefined))],
  ['a fifth are', service((round) => (round % 5 === 1 ? { gpuMs: 100 } : undefined))],
  ['there are too few to compare', service(at(3, 1, { gpuMs: 300 }), { rounds: 5 })],
])('nothing is called an outlier if %s', async (_, path) => {
  expect((await reportOf(path)).found('slowZone')).toEqual([]);
});

/** Rounds of requests that begin 1 ms apart. `play` gives the time at which the first ends, and the others follow at once. */
function together(play) {
  return trace((app) => {
    for (let round = 0; round < 30; round++) {
      const ids = [0, 1, 2].map((i) =>
        app.beginWindow('request', (1000 * round + i) * MS, { isScoped: true }),
      );
      const endMs = play(app, ids, 1000 * round + 3, round === 20);
      for (const [i, id] of ids.entries()) app.endWindow(id, (endMs + i / 8) * MS);
    }
  });
}

test('a request that awaited a lock or a batch is not blamed for the GPU work of another', async () => {
  const path = together((app, ids, atMs, isSlow) => {
    app.submitter(ids[2]);
    submit(app, atMs, [['score', isSlow ? 200 : 1]]);
    return atMs + (isSlow ? 200 : 1);
  });
  for (const flags of [[], ['--zone=request', '--slowest']])
    expect((await reportOf(path, ...flags)).found('slowZone')).toMatchObject([{ ownNs: 200 * MS }]);
});

test('of requests that stall together, the first to go on is named, with the doubt', async () => {
  const path = together((app, ids, atMs, isSlow) => {
    const fromMs = atMs + (isSlow ? 200 : 0);
    for (const [i, id] of ids.toReversed().entries()) {
      app.submitter(id);
      submit(app, fromMs + i, [['score', 1]]);
    }
    return fromMs + 3;
  });
  const [slow] = (await reportOf(path, '--zone=request', '--slowest')).found('slowZone');
  expect(slow).toMatchObject({ atNs: 20_002 * MS, withOthers: true });
  expect(slow.message).toContain('the cause may lie in any of them');
  expect((await reportOf(larger)).found('slowZone')[0].withOthers).toBeUndefined();
});

test('names that ran once do not keep a later one from being searched', async () => {
  const path = trace((app) => {
    for (let i = 0; i < 1000; i++) {
      const id = app.beginWindow(i > 500 && i % 10 === 0 ? 'request' : `load ${i}`, 1000 * i * MS);
      submit(app, 1000 * i, [['score', i === 900 ? 100 : 1]]);
      app.endWindow(id, (1000 * i + 1) * MS);
    }
  });
  expect((await reportOf(path)).found('slowZone')).toMatchObject([{ name: 'request', of: 49 }]);
});

test('those behind a kernel are the other requests, and not the rest of its own submission', async () => {
  const path = trace((app) => {
    app.submitter(app.beginWindow('request', 0, { isScoped: true }));
    submit(app, 0, [
      ['score', 100],
      ['copy', 1],
    ]);
    app.endWindow(1, MS);
  });
  expect((await reportOf(path, '--zone=score', '--slowest')).found('slowZone')).toMatchObject([
    { behind: [] },
  ]);
});

test('what tracing took is named, and makes no request the slowest', async () => {
  const path = trace((app) => {
    for (let i = 0; i < 30; i++) {
      const [hostMs, tracingMs] = { 10: [100, 99], 20: [50, 10] }[i] ?? [1, 0];
      const id = app.beginWindow('request', 1000 * i * MS);
      submit(app, 1000 * i + hostMs, [['score', 1]], { cost: { hostTime: tracingMs * MS } });
      app.endWindow(id, (1000 * i + hostMs + 1) * MS);
    }
  });
  for (const flags of [[], ['--zone=request', '--slowest']])
    expect((await reportOf(path, ...flags)).found('slowZone')).toMatchObject([
      { hostNs: 50 * MS, causesNs: { tracer: 10 * MS, unknown: 40 * MS } },
    ]);
});

test('an early outlier of a long trace is still explained, and the slowest of several hosts is named with its host', async () => {
  const long = service(at(2, 1, { compileMs: 500 }), {
    rounds: 12_000,
    host: 'web-2',
    wallNs: 7n * 10n ** 17n,
  });
  const [slow] = (await reportOf(larger, long, '--zone=request', '--slowest')).found('slowZone');
  expect(slow).toMatchObject({
    host: 'web-2',
    of: 36_090,
    causesNs: { compile: 500 * MS },
    behind: [{ count: 1 }],
  });
});

test('--zone has the work inside, with no verdict on the time between', async () => {
  const path = trace((app) => {
    for (let i = 0; i < 3; i++) {
      submit(app, 100 * i, [['other', 7]]);
      const outer = app.beginWindow('request', (100 * i + 10) * MS);
      submit(app, 100 * i + 10, [['load', 1]]);
      const inner = app.beginWindow('model', (100 * i + 20) * MS, { parent: outer });
      submit(app, 100 * i + 20, [['score', 2 + i]]);
      app.endWindow(inner, (100 * i + 30) * MS);
      app.endWindow(outer, (100 * i + 30 + (i === 1 ? 20 : 0)) * MS);
    }
  });
  const all = await reportOf(path, '--zone', 'request');
  expect(all.zones.map(({ name, count }) => `${name} ${count}`).sort()).toEqual([
    'load 3',
    'model 3',
    'request 3',
    'score 3',
    'submit 6',
  ]);
  expect(all).toMatchObject({ totalNs: 12 * MS, advice: [] });
  expect(all.findings.map(({ type }) => type)).toEqual(['zone', 'slowZone']);
  const slowest = await reportOf(path, '--zone=request', '--slowest');
  expect(slowest).toMatchObject({
    totalNs: 4 * MS,
    findings: [
      { selected: 1, count: 3 },
      { elapsedNs: 40 * MS, ownNs: 4 * MS },
    ],
  });
  expect((await reportOf(path, '--zone=request', '--slowest', '--from=150ms')).totalNs).toBe(5 * MS);
});

test('labels, and zones in a command buffer that is submitted again, are selected too', async () => {
  const path = trace((app) => {
    for (let i = 0; i < 25; i++) {
      const [start, ms] = [1000 * i * MS, i === 12 ? 50 : 1];
      const around = (name, kind, fromMs, toMs, extra) => {
        const times = { start: start + fromMs * MS, end: start + toMs * MS };
        return { name, kind, ...times, ...extra, zones: [{ name: `in ${name}`, ...times }] };
      };
      const zones = [
        around('sky', 'label', 0, 1),
        around('blur', 'zone', 1, 2 + i, { window: 7 }),
        around('bloom', 'label', 100, 100 + ms),
      ];
      app.submit({ start, end: start + 200 * MS, zones });
    }
  });
  const rows = async (...flags) =>
    (await reportOf(path, ...flags)).zones.map(({ name, totalNs }) => [name, totalNs / MS]).sort();
  expect(await rows('--zone=bloom')).toEqual([
    ['bloom', 74],
    ['in bloom', 74],
  ]);
  expect(await rows('--zone=bloom', '--slowest')).toEqual([
    ['bloom', 50],
    ['in bloom', 50],
  ]);
  expect(await rows('--zone=blur', '--slowest')).toEqual([
    ['blur', 25],
    ['in blur', 25],
  ]);
  expect((await reportOf(path)).found('slowZone')).toMatchObject([
    { name: 'bloom', kind: 'label', extras: [{ name: 'in bloom' }] },
  ]);
});

test('in a program without zones, a submission is compared with those that begin alike', async () => {
  const path = trace((app) => {
    for (let i = 0; i < 60; i++)
      submit(app, 1000 * i, i % 20 === 10 ? [['prompt', 90]] : [['token', i === 33 ? 40 : 1]]);
  });
  expect((await reportOf(path)).found('slowZone')).toMatchObject([
    { kind: 'submit', of: 57, ownNs: 40 * MS },
  ]);
});

test('every format and a Trace select the same work', async () => {
  const flags = ['report', larger, '--zone=request', '--slowest'];
  const csv = await runCli([...flags, '--format=csv']);
  expect(
    csv.stdout
      .trim()
      .split('\n')
      .slice(1)
      .map((row) => row.split(',')[0]),
  ).toEqual(['score', 'submit', 'model', 'request']);
  expect(csv.stderr).toMatch(/took 301 ms/);
  const { traceEvents } = JSON.parse((await runCli([...flags, '--format=chrome'])).stdout);
  expect(traceEvents.filter(({ name }) => name === 'score')).toMatchObject([{ dur: 300_000 }]);
  for (const extension of ['html', 'pftrace', 'pprof']) {
    const [one, all] = [file(`one.${extension}`), file(`all.${extension}`)];
    expect((await runCli([...flags, '-o', one])).status).toBe(0);
    await runCli(['report', larger, '-o', all]);
    expect(fs.readFileSync(one).equals(fs.readFileSync(all))).toBe(false);
  }
  const opened = await openTrace(larger);
  const options = { zone: 'request', slowest: true };
  expect(await opened.group('zones', { ...options, by: 'kernel' })).toMatchObject([
    { count: 1, totalNs: 300 * MS },
  ]);
  expect((await opened.group('hostSpans', { ...options, by: 'name' })).map(({ keys }) => keys[0])).toContain(
    'onSubmittedWorkDone',
  );
  expect(() => opened.rows('gaps', options)).toThrow(/belong to a whole process/);
});

test.each([
  [['--zone=reqest'], 'no zone is called "reqest". Did you mean "request"?'],
  [['--zone=something-else-entirely'], 'Choose from: model, request.'],
  [['--slowest'], 'Add --zone.'],
  [['--zone=request', '--frame-budget=1ms'], 'Leave out --frame-budget.'],
  [['--zone=request', '--table=frames'], 'belong to a whole process'],
])('%j is refused', async (flags, text) => {
  expect(await runCli(['report', larger, ...flags])).toMatchObject(refusal(text));
});

test("the first screen of a real service names the slow request's dispatch, and those that waited", async () => {
  const command = [process.execPath, `${root}/examples/clients/service-app.mjs`];
  const { stderr, trace: path } = await traceRun(command, { env: swiftShader() });
  expect(stderr.replace(/\s+/g, ' ')).toMatch(
    /One "request" of 600 took .*It held "score" on the GPU for [^(]* with 1,200 workgroups \(typically [^)]* with 4\)\. Behind it in the queue, \d "request" waited/,
  );
  expect(stderr).toMatch(/^Outlier: gpu-tracer report app\.gputrace --zone request/m);
  const slow = (await reportOf(path, '--zone=request'))
    .found('slowZone')
    .find(({ extras }) => extras[0]?.workgroups);
  expect(slow.ownNs + slow.queuedNs + slow.hostNs).toBe(slow.elapsedNs);
});

test.each(['dispatch', 'submit', 'zones'])(
  'at the detail %s, of real requests in one submission, the large one is named',
  async (detail) => {
    const output = file('batch.gputrace');
    await runNode([`${root}/examples/clients/batching-app.mjs`, output, detail], { env: swiftShader() });
    const [slow] = (await reportOf(output, '--zone=request', '--slowest')).found('slowZone');
    expect(slow.id).toBe(2 * 22 + 1);
    expect(slow.ownNs).toBeGreaterThan(slow.elapsedNs / 2);
  },
);
