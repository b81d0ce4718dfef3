// Figures that have more than one plausible rule, and the rule that every command follows.
const { openTrace } = require('../..');
const { KINDS } = require('../../dist/format/records');
const {
  isAutomaticScope,
  isGpuWork,
  isOutermostWork,
  isNamedScope,
  kindNamed,
} = require('../../dist/model/kinds');
const { FlameCollector } = require('../../dist/query/flame/collector');
const { read } = require('../../dist/trace/read');
const { HostTrace, ns } = require('../support/outputs/host-trace');
const { MS, reportOf, submit, trace } = require('../support/outputs/timed-work');
const { runCli } = require('../support/process');

const kernelOf = async (...args) => JSON.parse((await runCli(['kernel', ...args, '--format=json'])).stdout);

test.each([
  ['GPU work', isGpuWork, ['dispatch', 'copy', 'renderPass', 'draw']],
  ['outermost work', isOutermostWork, ['dispatch', 'copy', 'renderPass']],
  ['named scopes', isNamedScope, ['zone', 'label']],
  ['automatic scopes', isAutomaticScope, ['submit', 'barrier']],
])('the kinds that are %s', (_, predicate, expected) => {
  expect([...KINDS, 'unknown'].filter((name) => predicate(kindNamed(name)))).toEqual(expected);
});

test("a pass's timed draws are the runs of its kernel, and the rest of it is no kernel's", async () => {
  const file = trace((app) => {
    app.kernel(1, 'aaaa', {});
    for (let start = 0; start < 10 * MS; start += MS) {
      const zone = (kind, from, to, zones) => ({
        name: 'sky',
        kernel: 1,
        kind,
        start: start + from,
        end: start + to,
        zones,
      });
      app.submit({
        start,
        end: start + 100e3,
        zones: [zone('renderPass', 0, 100e3, [zone('draw', 10e3, 40e3), zone('draw', 50e3, 80e3)])],
      });
    }
  });
  expect((await reportOf(file, '--by=kernel')).zones).toMatchObject([
    { name: 'sky@aaaa', count: 20, totalNs: 600e3 },
    { name: '(no kernel)', count: 10, totalNs: 400e3 },
  ]);
  expect(await kernelOf(file, 'sky')).toMatchObject({ count: 20, totalNs: 600e3 });
});

describe("a software driver's first run", () => {
  /** The first of ten frames runs for 500 ms, and the others for 100 ms. */
  const file = trace(
    (app) => {
      app.kernel(1, 'aaaa', {});
      const host = new HostTrace(app);
      app.frame(0);
      host.span('compile', 0, 1, { compiled: { name: 'blur', kernel: 1 } });
      for (let frame = 0, now = 1; frame < 10; frame++) {
        host.work(now, (now += frame === 0 ? 500 : 100), { kernel: 1, groups: [8, 1, 1] });
        app.frame(ns((now += 0.5)));
        now += 0.5;
      }
    },
    { traits: { software: 1, compilesAtFirstRun: 1 } },
  );
  const compilingOf = ({ found }) => [found('causes')[0].timesNs.compile, found('busy')[0].compilingNs ?? 0];

  test('is told apart wherever a figure holds it', async () => {
    const report = await reportOf(file);
    expect(compilingOf(report)).toEqual([400 * MS, 400 * MS]);
    expect(report.found('causes')[0].message).toContain('GPU work 71%, compiling 28%');
    expect(report.found('busy')[0].message).toContain('71% with work, and 28% with compiling');
    expect(report.found('verdict')[0].message).toContain('1.00 s in "blur", which is 1.40 s in the table');
  });

  test('is the same in a part of the trace, and in a diff', async () => {
    expect(compilingOf(await reportOf(file, '--to=frame:1'))).toEqual([400 * MS, 400 * MS]);
    expect(compilingOf(await reportOf(file, '--from=frame:2'))).toEqual([0, 0]);
    for (const [flag, beforeNs] of [
      ['--to=frame:1', 100 * MS],
      ['--from=frame:2', 900 * MS],
    ]) {
      const { stdout } = await runCli(['diff', file, file, flag, '--per=program', '--format=json']);
      expect(JSON.parse(stdout).total.beforeNs).toBe(beforeNs);
    }
  });
});

test('a part that is submitted while earlier work runs has one span, which begins after that work', async () => {
  const file = trace((app) => {
    submit(app, 0, [['blur', 1000]]);
    for (let i = 0; i < 10; i++) submit(app, 1000 + 10 * i, [['blur', 9]], { submitted: (1 + i) * MS });
  });
  const { found } = await reportOf(file, '--skip-warmup');
  const [busy] = found('busy');
  expect([busy.spanNs, busy.processSpanNs, found('causes')[0].spanNs]).toEqual(Array(3).fill(99 * MS));
});

test('a kernel that is compiled again and again shows the count and the sum', async () => {
  const file = trace((app) => {
    app.kernel(1, 'aaaa', { compileNs: 2 * MS });
    const host = new HostTrace(app);
    for (let ms = 0; ms < 500; ms += 10)
      host
        .span('compile', ms, ms + 2, { compiled: { name: 'blur', kernel: 1 } })
        .work(ms + 3, ms + 4, { kernel: 1 });
  });
  expect(await kernelOf(file, 'blur')).toMatchObject({
    compileNs: 2 * MS,
    compilations: { count: 50, totalNs: 100 * MS },
  });
  expect((await runCli(['kernel', file, 'blur'])).stdout).toMatch(/compiled +50 times, in 100 ms/);
});

describe('a slow frame with a pending promise', () => {
  const extrasOf = async (fill) => {
    const file = trace((app) => {
      const host = new HostTrace(app);
      for (let ms = 0; ms < 100; ms += 10) {
        app.frame(ns(ms));
        host.work(ms + 1, ms + 2).span('wait', ms + 1, ms + 2, { name: 'done', async: 1 });
      }
      app.frame(ns(100));
      fill(host.span('wait', 101, 501, { name: 'done', async: 1 }));
      app.frame(ns(502));
    });
    const { findings } = await (await openTrace(file)).report({ frameBudget: '200ms' });
    return findings
      .find(({ type }) => type === 'slowFrame')
      .extras.map(({ name }) => name)
      .sort();
  };

  test('is put down to the JavaScript that ran meanwhile', async () => {
    const script = { name: 'prepare', stack: ['prepare /app/app.mjs:5'] };
    expect(await extrasOf((host) => host.work(101, 102).span('script', 101, 501, script))).toEqual([
      'prepare',
    ]);
  });

  test('has a garbage collection once, although the samples show it too', async () => {
    const collect = (host) => host.span('other', 101, 501, { name: 'major' }).span('gc', 101, 501);
    expect(await extrasOf((host) => collect(host.work(101, 102)))).toEqual(['major']);
  });

  test('is not put down to it if the GPU had long finished', async () => {
    expect(await extrasOf((host) => host.work(101, 102))).toEqual([]);
  });

  test('is put down to it if the GPU took that long', async () => {
    expect(await extrasOf((host) => host.work(101, 500))).toEqual(['blur', 'done']);
  });
});

test('a row with no timed zone is estimated from the other rows, so that every key gives the same total', async () => {
  const file = trace((app) => {
    for (let frame = 0; frame < 20; frame++) {
      const [start, end] = [ns(10 * frame + 1), ns(10 * frame + 3)];
      app.frame(ns(10 * frame));
      app.submit({
        start,
        end,
        chance: 250_000,
        zones: [{ name: 'blur', ...(frame % 4 === 0 && { start, end }) }],
      });
    }
  });
  const { zones } = await reportOf(file, '--by=frame');
  expect(zones.map(({ totalNs }) => totalNs)).toEqual(Array(20).fill(2 * MS));
  expect(zones.filter(({ timed }) => timed === 0)).toHaveLength(15);
  expect((await runCli(['report', file, '--by=frame'])).stdout).toMatch(/^2 .* 0 +~2\.00 ms +±\?/m);
});

test('untimed draws are estimated from draws, and not from the passes of their name', async () => {
  const file = trace((app) => {
    app.kernel(1, 'aaaa', {});
    for (let frame = 0; frame < 20; frame++) {
      const start = ns(10 * frame + 1);
      const zone = (kind, from, to, zones) => ({
        name: 'sky',
        kernel: 1,
        kind,
        zones,
        ...(frame % 4 === 0 && { start: start + from, end: start + to }),
      });
      app.frame(ns(10 * frame));
      app.submit({
        start,
        end: start + 100e3,
        chance: 250_000,
        zones: [zone('renderPass', 0, 100e3, [zone('draw', 10e3, 20e3), zone('draw', 50e3, 60e3)])],
      });
    }
  });
  const { zones } = await reportOf(file, '--by=frame,kind');
  const totalsOf = (kind) => zones.filter((row) => row.kind === kind).map(({ totalNs }) => totalNs);
  expect(totalsOf('draw')).toEqual(Array(20).fill(20e3));
  expect(totalsOf('renderPass')).toEqual(Array(20).fill(80e3));
  const flame = new FlameCollector();
  await (await read([file])).visit(flame);
  const nodes = flame.nodes({ zones: true });
  expect(Object.fromEntries(nodes.map(({ kind, selfNs }) => [kind, selfNs]))).toMatchObject({
    draw: 20 * 20e3,
    renderPass: 20 * 80e3,
  });
});

test("a queue's busy, idle and unused times add up to the span", async () => {
  const file = trace((app) => {
    submit(app, 0, [['long', 100]]);
    for (const ms of [40, 60]) submit(app, ms, [['short', 10]], { queue: 'second' });
  });
  const { found } = await reportOf(file);
  expect(found('busy')[1].message).toContain('busy for 20% of 100 ms');
  expect(found('idle')[0].message).toMatch(/idle for 10\.0 ms.* no work for 70\.0 ms more/);
});

test.each(['name', 'position'])(
  'a report by %s reuses its columns, and gives what a group does',
  async (by) => {
    // Without frames, the key position holds its zones back.
    const file = trace((app) => {
      const kernels = (i) =>
        Array.from({ length: 100 }, (_, k) => [`kernel ${k % 3}`, (1 + ((i + k) % 7)) / 64]);
      for (let i = 0; i < 600; i++) submit(app, 20 * i, kernels(i));
    });
    const opened = await openTrace(file);
    expect(await opened.group('zones', { by })).toMatchObject((await opened.report({ by })).zones);
  },
);
