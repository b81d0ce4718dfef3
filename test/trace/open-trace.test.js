// openTrace() and diffTraces(), as a program uses them, and the tables as CSV.
const fs = require('node:fs');
const { pathToFileURL } = require('node:url');
const { gzipSync } = require('node:zlib');
const { diffTraces, openTrace } = require('../..');
const { parseCsv } = require('../support/outputs/csv');
const { ACTIVITY, HostTrace, ns } = require('../support/outputs/host-trace');
const { MS, file, refusal, submit, trace } = require('../support/outputs/timed-work');
const { ORIGIN_NS } = require('../support/outputs/trace-writer');
const { AWKWARD_NAMES, writeVariedTrace } = require('../support/outputs/traces');
const { root, run, runCli } = require('../support/process');

const STACK = ['main /app/app.mjs:1', 'serve /app/app.mjs:10'];
const at = (ms) => ORIGIN_NS + BigInt(ns(ms));

/** Three frames of 10 ms. In each, a request writes a buffer for 2 ms, uploads it and blurs it. */
const service = trace((app) => {
  const host = new HostTrace(app);
  for (let i = 0; i < 3; i++) {
    const [ms, bytes] = [10 * i, 1000 * (i + 1)];
    app.frame(ns(ms));
    const window = app.beginWindow('request', ns(ms));
    host.span('upload', ms + 1, ms + 3, { name: 'writeBuffer', bytes, stack: STACK, pool: 'a' });
    host.span('submit', ms + 3, ms + 3);
    const copy = {
      name: 'copy',
      kind: 'copy',
      start: ns(ms + 3),
      end: ns(ms + 4),
      attributes: { bytes, activity: ACTIVITY.upload },
    };
    const blur = {
      name: 'blur',
      start: ns(ms + 4),
      end: ns(ms + 8),
      groups: [4, 2, 1],
      attributes: { stack: 2 },
    };
    app.submit({
      start: ns(ms + 3),
      end: ns(ms + 8),
      zones: [{ name: 'layer', kind: 'label', start: copy.start, end: blur.end, zones: [copy, blur] }],
    });
    app.endWindow(window, ns(ms + 9));
    app.counter('power', 'W', ns(ms + 5), 100 + i);
  }
  app.frame(ns(30));
});

async function rowsOf(source, ...args) {
  const rows = [];
  for await (const row of (await openTrace(source)).rows(...args)) rows.push(row);
  return rows;
}
const groupsOf = async (...args) => (await openTrace(service)).group(...args);
const cliJson = async (...args) => JSON.parse((await runCli([...args, '--format=json'])).stdout);
const coded = (code, text = '') => ({ name: 'GpuTracerError', code, message: expect.stringContaining(text) });

describe('openTrace()', () => {
  test('takes a path, a URL or bytes, gzipped or not', async () => {
    const bytes = fs.readFileSync(service);
    const inLarger = Buffer.concat([Buffer.alloc(3), bytes]).subarray(3);
    const expected = await cliJson('report', service);
    for (const source of [
      service,
      [service],
      pathToFileURL(service),
      inLarger,
      Uint8Array.from(bytes).buffer,
      gzipSync(bytes),
    ])
      expect(await (await openTrace(source)).report()).toEqual(expected);
  });

  test('adds up several, as the command does', async () => {
    const varied = writeVariedTrace(file('varied.gputrace'));
    const report = await (await openTrace([service, fs.readFileSync(varied)])).report();
    expect(report).toEqual(await cliJson('report', service, varied));
  });

  test('answers many questions of a pipe, and of a relative path after the folder has changed', async () => {
    const program = `const { openTrace } = require(${JSON.stringify(root)});
      Promise.all(['/dev/stdin', 'relative.gputrace'].map(openTrace)).then(async (traces) => {
        process.chdir('/');
        for (const trace of [...traces, ...traces]) console.log((await trace.report({ from: 'frame:2' })).totalNs);
      });`;
    fs.copyFileSync(service, file('relative.gputrace'));
    const script = 'cat relative.gputrace | "$0" -e "$1"';
    const { stdout } = await run('sh', ['-c', script, process.execPath, program], { cwd: file('') });
    expect(stdout).toBe(`${10 * MS}\n`.repeat(4));
  });

  test.each([
    [file('missing'), 'ERR_TRACE_UNREADABLE'],
    [[service, file('missing')], 'ERR_TRACE_UNREADABLE'],
    [new Uint8Array(), 'ERR_TRACE_EMPTY'],
    [Buffer.from('name,kind\n'.repeat(10)), 'ERR_TRACE_FOREIGN'],
    [[], 'ERR_INVALID_ARGUMENT'],
    [7, 'ERR_INVALID_ARGUMENT'],
    [new URL('https://localhost/a.gputrace'), 'ERR_INVALID_ARGUMENT'],
  ])('refuses source %#', (source, code) => expect(openTrace(source)).rejects.toMatchObject(coded(code)));

  test.each([[service], [{ skipWarmup: true }]])('refuses a second argument %#', (second) =>
    expect(openTrace(service, second)).rejects.toMatchObject(coded('ERR_INVALID_ARGUMENT', 'one array')),
  );

  test('a trace that is cut short gives what it holds, and says so', async () => {
    const report = await (await openTrace(fs.readFileSync(service).subarray(0, -200))).report();
    expect(report).toMatchObject({ complete: false, totalNs: 10 * MS });
  });
});

test.each([
  [{ by: ['zone', 'shape'], measure: 'bytes' }, '--by=zone,shape --measure=bytes'],
  [{ filter: 'blu', frameBudget: '9ms' }, '--filter=blu --frame-budget=9ms'],
  [{ from: 0.005, to: 'frame:2' }, '--from=0.005 --to=frame:2'],
  [{ skipWarmup: true }, '--skip-warmup'],
])('report(%j) is what the command prints', async (options, flags) => {
  expect(await (await openTrace(service)).report(options)).toEqual(
    await cliJson('report', service, ...flags.split(' ')),
  );
});

test.each([
  [(t) => t.report({ skipWarmUp: true }), 'skipWarmup'],
  [(t) => t.report({ by: 'kernal' }), 'kernel'],
  [(t) => t.report({ frameBudget: 16.7 }), 'with its unit'],
  [(t) => t.report({ from: 'frame:99' }), 'there is no frame 99'],
  [(t) => t.report({ from: '2s', to: '1s' }), 'The option from 2s is not before the option to 1s'],
  [(t) => t.group('gaps', { by: 'causes' }), 'cause'],
  [(t) => t.group('frames', { filter: 'a' }), 'frames have none'],
  [async (t) => t.rows('zones', { where: 'blur' }), 'a function'],
  [(t) => diffTraces(t, t, { per: 'second' }), '"frame" or "program"'],
])('wrong option %# is explained', async (ask, text) => {
  await expect(ask(await openTrace(service))).rejects.toMatchObject(coded('ERR_INVALID_OPTION', text));
});

describe('rows()', () => {
  const caller = { file: '/app/app.mjs', line: 10, function: 'serve' };

  test('zones have bytes, directions and stacks', async () => {
    expect((await rowsOf(service, 'zones')).slice(0, 2)).toMatchObject([
      {
        name: 'copy',
        bytes: 1000,
        direction: 'upload',
        startNs: at(3),
        durationNs: MS,
        enclosing: 'layer',
        stack: null,
      },
      {
        name: 'blur',
        bytes: null,
        direction: null,
        groups: [4, 2, 1],
        caller,
        stack: [caller, { function: 'main' }],
      },
    ]);
  });

  test('host spans have their activity, bytes, stack and attributes', async () => {
    expect(await rowsOf(service, 'hostSpans', { filter: 'write', from: 'frame:3' })).toMatchObject([
      {
        activity: 'upload',
        thread: 'main',
        startNs: at(21),
        endNs: at(23),
        bytes: 3000,
        caller,
        attributes: { pool: 'a' },
      },
    ]);
  });

  test('gaps have their causes', async () => {
    const gap = { durationNs: 5 * MS, cause: 'unknown', timesNs: { upload: 2 * MS, unknown: 3 * MS } };
    expect(await rowsOf(service, 'gaps')).toMatchObject([{ ...gap, startNs: at(8) }, gap]);
  });

  test('frames and counters have their figures', async () => {
    expect(await rowsOf(service, 'frames', { where: ({ frame }) => frame === 2 })).toMatchObject([
      { startNs: at(10), durationNs: 10 * MS, gpuNs: 5 * MS },
    ]);
    expect((await rowsOf(service, 'counters'))[2]).toMatchObject({
      name: 'power',
      unit: 'W',
      timeNs: at(25),
      value: 102,
    });
  });

  test('a zone that a limit left untimed is a row with no time', async () => {
    const limited = trace((app) => app.submit({ start: 0, end: MS, chance: 1e5, zones: [{ name: 'blur' }] }));
    expect((await rowsOf(limited, 'zones'))[0]).toMatchObject({
      timed: false,
      startNs: null,
      durationNs: null,
    });
  });

  test('a row survives JSON, an iterable can be used twice, and a wrong table is named', async () => {
    const rows = (await openTrace(service)).rows('frames');
    for (let round = 0; round < 2; round++) {
      const { value } = await rows[Symbol.asyncIterator]().next();
      expect(JSON.parse(JSON.stringify(value))).toMatchObject({ frame: 1, startNs: `${at(0)}` });
    }
    await expect(rowsOf(service, 'hostspans')).rejects.toMatchObject(
      coded('ERR_INVALID_ARGUMENT', 'hostSpans'),
    );
  });
});

describe('group()', () => {
  test('says how many bytes each request uploaded, also with a label between them', async () => {
    const requests = await rowsOf(service, 'zones', { filter: 'request' });
    const groups = await groupsOf('zones', {
      by: 'zoneId',
      where: ({ direction }) => direction === 'upload',
    });
    expect(groups.map(({ keys, bytes }) => [...keys, bytes])).toEqual(
      requests.map(({ id }, i) => [id, 1000 * (i + 1)]),
    );
  });

  test("takes a report's keys, columns and functions, and counts each moment once", async () => {
    expect(await groupsOf('zones', { by: ['line', 'groups', ({ frame }) => frame > 1] })).toMatchObject([
      { keys: ['app.mjs:10', [4, 2, 1], true], count: 2, totalNs: 8 * MS, workgroups: 16 },
      { keys: ['app.mjs:10', [4, 2, 1], false], count: 1 },
      { keys: ['(no stack)', null, true], bytes: 5000 },
      { keys: ['(no stack)', null, false], bytes: 1000 },
    ]);
    expect(await groupsOf('zones')).toMatchObject([{ keys: [], count: 6, totalNs: 15 * MS, share: 1 }]);
    expect((await groupsOf('zones', { by: 'kind' })).map(({ kind }) => kind).sort()).toEqual([
      'copy',
      'dispatch',
      'label',
      'submit',
      'zone',
    ]);
  });

  test('adds up the other tables', async () => {
    expect((await groupsOf('hostSpans', { by: ['name', 'startNs'] })).length).toBe(6);
    expect(await groupsOf('hostSpans', { by: 'activity' })).toMatchObject([
      { keys: ['upload'], count: 3, totalNs: 6 * MS, bytes: 6000 },
      { keys: ['submit'], bytes: null },
    ]);
    expect(await groupsOf('gaps')).toMatchObject([{ count: 2, timesNs: { upload: 4 * MS } }]);
    expect(await groupsOf('frames')).toMatchObject([{ count: 3, medianNs: 10 * MS, gpuNs: 15 * MS }]);
    expect(await groupsOf('counters', { by: 'name' })).toMatchObject([
      { keys: ['power'], mean: 101, max: 102 },
    ]);
  });
});

describe('--table', () => {
  const csvOf = async (...args) => parseCsv((await runCli(['report', ...args])).stdout);

  test.each(['zones', 'hostSpans', 'frames', 'gaps', 'counters'])('%s has what rows() has', async (table) => {
    const plain = (row) =>
      Object.fromEntries(
        Object.entries(row).flatMap(([name, value]) =>
          typeof value === 'object' ? [] : [[name, `${value}`]],
        ),
      );
    const rows = await rowsOf(service, table);
    expect(rows.length).toBeGreaterThan(0);
    expect(await csvOf(service, '--format=csv', `--table=${table}`)).toMatchObject(rows.map(plain));
  });

  test('a stack is one cell, a place several, and each cause has a column', async () => {
    expect((await csvOf(service, '--table=hostSpans'))[0]).toMatchObject({
      stack: 'serve (/app/app.mjs:10) < main (/app/app.mjs:1)',
      callerLine: '10',
      attributes: '{"pool":"a"}',
    });
    expect((await csvOf(service, '--table=gaps'))[0]).toMatchObject({ uploadNs: `${2 * MS}`, gcNs: '0' });
  });

  test('names stay text', async () => {
    const awkward = trace((app) => {
      const host = new HostTrace(app).work(0, 1);
      for (const name of AWKWARD_NAMES) host.span('upload', 1, 2, { name });
    });
    const names = (await csvOf(awkward, '--table=hostSpans')).slice(1).map(({ name }) => name);
    expect(names).toEqual(AWKWARD_NAMES.map((name) => name.replace(/^[=@]/, "'$&")));
  });

  test('an empty table says why, and other formats refuse the flag', async () => {
    const { stdout, stderr } = await runCli([
      'report',
      trace((app) => submit(app, 0, [['blur', 1]])),
      '--table=frames',
    ]);
    expect([stdout, stderr]).toEqual([
      expect.stringMatching(/^frame,[^\n]*\n$/),
      expect.stringContaining('no whole frame'),
    ]);
    expect(await runCli(['report', service, '--table=gaps', '--format=json'])).toMatchObject(
      refusal('--table needs --format csv'),
    );
  });
});

describe('diffTraces()', () => {
  const runOf = (ms) =>
    trace((app) => {
      for (let i = 0; i < 60; i++) submit(app, 10 * i, [['blur', ms + (i % 3) / 64]]);
    });

  test('is what the command prints, for traces, paths and several runs', async () => {
    const [before, after, again] = [runOf(1), runOf(2), runOf(2)];
    const diff = await diffTraces(await openTrace(before), after, { thresholdPercent: 5 });
    expect(diff).toEqual(await cliJson('diff', before, after, '--threshold=5'));
    expect(diff.verdict).toBe('slower');
    expect(await diffTraces(before, [after, again])).toEqual(
      await cliJson('diff', before, '--against', after, again),
    );
  });

  test('a trace without GPU time does not pass', () =>
    expect(
      diffTraces(
        runOf(1),
        trace(() => {}),
      ),
    ).rejects.toMatchObject(coded('ERR_NO_GPU_WORK', 'no GPU time')));
});

test('a measure is a column of the table, and a note in a diff', async () => {
  expect((await runCli(['report', service, '--measure=bytes'])).stdout).toMatch(
    /p95 +bytes\n.*\ncopy .* 5\.86 KiB\n/,
  );
  const { stdout } = await runCli(['diff', service, service, '--measure=workgroups']);
  expect(stdout).toMatch(/blur .*workgroups 24/);
});

test.each(['where', 'by'])('an async function for %s is refused', async (option) => {
  const groups = (await openTrace(service)).group('zones', { [option]: async () => false });
  await expect(groups).rejects.toMatchObject(coded('ERR_INVALID_OPTION', 'no promise'));
});

test("groups by id hold the program's zones, and JSON can carry their moments", async () => {
  const opened = await openTrace(pathToFileURL(service).href);
  const groups = await opened.group('zones', { by: ['id', 'startNs'], filter: 'request' });
  expect(JSON.parse(JSON.stringify(groups)).map(({ keys }) => keys[1])).toEqual(
    [3, 13, 23].map((ms) => `${at(ms)}`),
  );
});

test('the first line of a CSV file shows that cells may be quoted', async () => {
  expect((await runCli(['report', service, '--format=csv', '--table=frames'])).stdout).toMatch(
    /^frame,.*,"gpuNs"\n/,
  );
});

test('a diff by frame gives the whole time of each frame', async () => {
  const { total, changes } = await diffTraces(service, fs.readFileSync(service), { by: 'frame' });
  expect([total.per, changes[0].beforeNs]).toEqual(['program', 5 * MS]);
});

test('ids are unique in a process whose threads each number their own zones', async () => {
  const ofThread = { extra: { oneThread: 1 } };
  const threads = trace((first, add) => {
    for (const app of [first, add(ofThread)]) {
      const window = app.beginWindow('request', 0);
      submit(app, 1, [['blur', 2]]);
      app.endWindow(window, ns(4));
    }
  }, ofThread);
  const rows = await rowsOf(threads, 'zones');
  const columnOf = (name, column) => rows.filter((row) => row.name === name).map((row) => row[column]);
  expect(new Set(rows.map(({ id }) => id)).size).toBe(6);
  expect(columnOf('blur', 'zoneId')).toEqual(columnOf('request', 'id'));
});
