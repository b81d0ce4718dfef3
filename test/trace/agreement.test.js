// Every command, format and function gives the same counts and totals, and those are the true ones.
const fs = require('node:fs');
const path = require('node:path');
const { gunzipSync } = require('node:zlib');
const esbuild = require('esbuild');
const fc = require('fast-check');
const protobuf = require('protobufjs');
const { diffTraces, openTrace, readTrace } = require('../..');
const { writeReport } = require('../../dist/cli/report');
const { TelemetryRecorder } = require('../../dist/otel/telemetry-recorder');
const { KEY_NAMES } = require('../../dist/query/keys');
const { formatCount, formatDuration } = require('../../dist/util/text');
const { readPerfetto } = require('../outputs/support/perfetto-reader');
const { parseCsv } = require('../support/outputs/csv');
const { root, runCli, temporaryDirectory } = require('../support/process');
const { parameters } = require('../support/property-parameters');
const { writeRandomTrace } = require('./random-trace');

const directory = temporaryDirectory();
const file = path.join(directory, 'random.gputrace');
const WORK = ['dispatch', 'copy', 'renderPass', 'draw'];

const sum = (rows, of) =>
  rows.reduce((total, row) => total + (typeof of === 'string' ? Number(row[of] ?? 0) : of(row)), 0);
const workOf = (processes) => processes.flatMap(({ submissions }) => submissions.flatMap(({ work }) => work));
const submissionsOf = (processes) => processes.flatMap(({ submissions }) => submissions);
const isWork = ({ kind }) => WORK.includes(kind);
const reportOf = async (options) => (await openTrace(file)).report(options);

/** For each name and kind: how many rows there are, and the sum of their times. */
function tally(rows, countOf, nsOf) {
  const totals = {};
  for (const row of rows) {
    const total = (totals[`${row.kind} ${row.name}`] ??= [0, 0]);
    total[0] += countOf(row);
    total[1] += nsOf(row);
  }
  return totals;
}
const tallyZones = (zones, nsOf) => tally(zones, () => 1, nsOf);
const tallyRows = (rows) =>
  tally(
    rows,
    ({ count }) => count,
    ({ totalNs }) => totalNs,
  );

function unionNs(submissions) {
  let [totalNs, reachedNs] = [0, 0];
  for (const { startNs, endNs } of submissions.toSorted((a, b) => a.startNs - b.startNs)) {
    totalNs += Math.max(0, endNs - Math.max(startNs, reachedNs));
    reachedNs = Math.max(reachedNs, endNs);
  }
  return totalNs;
}

async function rowsOf(table, options) {
  const rows = [];
  for await (const row of (await openTrace(file)).rows(table, options)) rows.push(row);
  return rows;
}

/** What `gpu-tracer report` writes. */
async function written(format, flags) {
  const output = path.join(directory, 'output');
  const stderr = jest.spyOn(require('../../dist/util/write'), 'printMessage').mockImplementation(() => {});
  await writeReport({ flags: { ...flags, format: [format], output: [output] }, words: [file] });
  stderr.mockRestore();
  return fs.readFileSync(output);
}

/** The code with which the HTML report's page adds up a range. */
const viewer = (() => {
  const outfile = path.join(directory, 'viewer.js');
  const contents = ['decode', 'row-ids', 'scope', 'table-rows']
    .map((name) => `export * from './${name}';`)
    .join('');
  const resolveDir = path.join(root, 'lib/outputs/html/viewer');
  esbuild.buildSync({ stdin: { contents, resolveDir }, bundle: true, format: 'cjs', outfile });
  return require(outfile);
})();

/** Checks random traces. Unless `traits` say otherwise, some have a limit on the overhead. */
function forTraces(runs, check, traits) {
  const shape = {
    seed: fc.nat(),
    processes: fc.integer({ min: 1, max: 3 }),
    hasFrames: fc.boolean(),
    isLimited: fc.boolean(),
  };
  const property = fc.asyncProperty(fc.record(shape), (each) =>
    check(writeRandomTrace(file, { ...each, ...traits })),
  );
  return fc.assert(property, { ...parameters(runs), endOnFailure: true });
}
const ALL_TIMED = { isLimited: false };

test('the table by name has the true counts and totals', () =>
  forTraces(40, async (processes) => {
    const { zones, totalNs, dropped } = await reportOf();
    const truth = tallyZones(workOf(processes), ({ ns, drawsNs }) => ns + drawsNs);
    const isExact = workOf(processes).every(({ isTimed }) => isTimed);
    const counts = (totals) =>
      Object.entries(totals)
        .map(([key, [count]]) => [key, count])
        .sort();
    expect(counts(tallyRows(zones.filter(isWork)))).toEqual(counts(truth));
    if (isExact) expect([tallyRows(zones.filter(isWork)), sum(zones, 'selfNs')]).toEqual([truth, totalNs]);
    expect([totalNs, dropped]).toEqual([
      sum(submissionsOf(processes), ({ startNs, endNs }) => endNs - startNs),
      0,
    ]);
  }));

test('by every key, the rows add up to the same work', () =>
  forTraces(25, async (processes) => {
    const work = workOf(processes);
    const timed = work.filter(({ isTimed }) => isTimed);
    for (const by of [...KEY_NAMES.slice(1), 'zone,shape']) {
      const { zones } = await reportOf({ by, measure: 'bytes' });
      expect([
        by,
        sum(zones, 'count'),
        sum(zones, ({ count, timed = count }) => timed),
        sum(zones, 'bytes'),
      ]).toEqual([by, work.length, timed.length, sum(work, ({ attributes }) => attributes.bytes ?? 0)]);
      if (timed.length === work.length) expect([by, sum(zones, 'totalNs')]).toEqual([by, sum(work, 'ns')]);
    }
  }));

test("the command kernel says what a kernel's row does", () =>
  forTraces(5, async (processes) => {
    for (const row of (await reportOf({ by: 'kernel' })).zones.filter(({ name }) => name.includes('@'))) {
      const kernel = JSON.parse((await runCli(['kernel', file, row.name, '--format=json'])).stdout);
      const runs = workOf(processes).filter((each) => each.kernel === Number(kernel.identity[0]));
      expect([kernel.count, kernel.totalNs, kernel.timed]).toEqual([runs.length, row.totalNs, row.timed]);
      expect([sum(kernel.shapes, 'count'), sum(kernel.zones, 'count')]).toEqual([row.count, row.count]);
      if (row.timed === undefined)
        expect([row.totalNs, sum(kernel.shapes, 'totalNs')]).toEqual([sum(runs, 'ns'), row.totalNs]);
    }
  }));

test('the JSON, the terminal, the HTML report, group() and summary() have the same rows', () =>
  forTraces(15, async () => {
    const page = await viewer.decodeReport(
      /H4sI[\w+/=]+/.exec(await written('html', { measure: ['bytes'] }))[0],
    );
    const batches = [];
    for await (const batch of readTrace(file)) if (batch.length > 0) batches.push(batch);
    expect(batches).toHaveLength(1);
    for (const { by, rows } of page.groupings) {
      const report = await reportOf({ by, measure: 'bytes' });
      const figures = (all) =>
        all.map(({ name, kind, count, totalNs, medianNs }) => [name, kind, count, totalNs, medianNs]);
      expect(JSON.parse(await written('json', { by: [by], measure: ['bytes'] }))).toEqual(report);
      expect(await (await openTrace(file)).group('zones', { by })).toMatchObject(report.zones);
      expect(figures(rows)).toEqual(figures(report.zones));
      expect(figures(batches[0].summary({ by }))).toEqual(figures(report.zones));
      const lines = `${await written('table', { by: [by], all: [''] })}`.split('\n');
      for (const { name, kind, count, totalNs, timed } of report.zones) {
        const line = lines.find(
          (each) =>
            each.startsWith(name) && new RegExp(`^(, \\d kernels)? +${kind} `).test(each.slice(name.length)),
        );
        expect(line).toContain(` ${formatCount(count)} `);
        expect(line).toContain(timed === 0 ? '?' : formatDuration(totalNs));
      }
    }
  }));

test("the page's table of a range that holds everything is that of the whole trace", () =>
  forTraces(
    15,
    async () => {
      const page = await viewer.decodeReport(
        /H4sI[\w+/=]+/.exec(await written('html', { measure: ['bytes'] }))[0],
      );
      const scope = viewer.scopeOf(page, { range: { startNs: -1e9, endNs: 1e12 } });
      const figures = (rows) =>
        rows
          .map((row) =>
            ['name', 'kind', 'count', 'totalNs', 'selfNs', 'share', 'p95Ns', 'bytes'].map((key) => row[key]),
          )
          .sort();
      page.groupings.forEach(({ rows }, by) => {
        const ofRange = viewer.rowsOfScope(page, new viewer.RowIds(page, by), scope);
        expect(figures(ofRange.filter(({ id }) => id < rows.length))).toEqual(figures(rows));
      });
      expect(page.flames.map(({ totalNs }) => totalNs)).toEqual(
        page.flames.map(() => sum(page.groupings[0].rows, 'selfNs')),
      );
    },
    ALL_TIMED,
  ));

test('rows(), CSV, readTrace(), Chrome JSON and Perfetto have the same zones', () =>
  forTraces(20, async (processes) => {
    const rows = await rowsOf('zones');
    const csv = parseCsv(`${await written('csv', { table: ['zones'] })}`);
    expect(tallyZones(csv, ({ busyNs }) => Number(busyNs))).toEqual(
      tallyZones(rows, ({ busyNs }) => busyNs ?? 0),
    );
    expect(rows.filter(isWork)).toHaveLength(workOf(processes).length);

    const truth = tallyZones(
      workOf(processes).filter(({ isTimed }) => isTimed),
      ({ ns, drawsNs }) => ns + drawsNs,
    );
    const listed = [];
    for await (const batch of readTrace(file)) listed.push(...batch);
    const events = JSON.parse(await written('chrome')).traceEvents;
    for (const zones of [
      rows.filter(({ timed }) => timed),
      listed,
      parseCsv(`${await written('csv')}`),
      events.map(({ name, cat, dur, args }) => ({
        name,
        kind: cat,
        durationNs: args?.durationNs ?? Math.round(1000 * dur),
      })),
      readPerfetto(await written('perfetto')).slices.map((slice) => ({ ...slice, kind: slice.category })),
    ])
      expect(tallyZones(zones.filter(isWork), ({ durationNs }) => Number(durationNs))).toEqual(truth);
  }));

test('pprof counts every run, and its times add up to the total', () =>
  forTraces(15, async (processes) => {
    const { root: schema } = protobuf.parse(
      'syntax="proto3"; message P { repeated S sample = 2; } message S { repeated int64 value = 2; }',
    );
    const { sample } = schema.lookupType('P').decode(gunzipSync(await written('pprof')));
    const [runs, ns] = [0, 1].map((i) => sum(sample, ({ value }) => Number(value[i])));
    expect(runs).toBe(workOf(processes).length);
    if (workOf(processes).every(({ isTimed }) => isTimed)) expect(ns).toBe((await reportOf()).totalNs);
  }));

test('the verdict, the queues and the gaps divide one span in one way', () =>
  forTraces(40, async (processes) => {
    const { findings, totalNs } = await reportOf();
    const found = (type) => findings.filter((finding) => finding.type === type);
    const spans = new Map(
      processes.map(({ pid, submissions }) => [
        pid,
        Math.max(...submissions.map(({ endNs }) => endNs)) - submissions[0].submitNs,
      ]),
    );
    const [{ spanNs, timesNs }] = found('causes');
    const gaps = await rowsOf('gaps');
    expect([spanNs, sum(Object.values(timesNs), Number)]).toEqual(
      Array(2).fill(sum([...spans.values()], Number)),
    );
    expect(spanNs - sum(gaps, 'durationNs')).toBe(sum(processes, ({ submissions }) => unionNs(submissions)));
    expect(sum(gaps, (gap) => gap.timesNs.unknown)).toBe(timesNs.unknown);
    expect(sum([...found('busy'), ...found('otherQueues')], 'busyNs')).toBe(totalNs);
    for (const { pid, processSpanNs } of found('busy')) expect(processSpanNs).toBe(spans.get(pid));
    for (const { pid, longest, idleNs } of found('idle')) {
      if (
        new Set((await rowsOf('zones', { where: (zone) => zone.pid === pid })).map(({ queue }) => queue))
          .size > 1
      )
        continue;
      // The first gap lies before the queue's first submission.
      const own = gaps
        .filter((gap) => gap.pid === pid)
        .slice(1)
        .sort((a, b) => b.durationNs - a.durationNs);
      expect([idleNs, longest[0].durationNs, longest[0].cause]).toEqual([
        sum(own, 'durationNs'),
        own[0].durationNs,
        own[0].cause,
      ]);
    }
  }));

test('each frame has the time in which any queue ran its work', () =>
  forTraces(
    30,
    async (processes) => {
      const truth = processes.flatMap(({ pid, marksNs, submissions }) =>
        marksNs.slice(1).map((endNs, i) => ({
          pid,
          frame: i + 1,
          durationNs: endNs - marksNs[i],
          gpuNs: unionNs(submissions.filter(({ submitNs }) => submitNs >= marksNs[i] && submitNs < endNs)),
        })),
      );
      expect(await rowsOf('frames')).toMatchObject(truth);
      for (const { pid, count, gpu } of (await reportOf()).findings.filter(({ type }) => type === 'frames')) {
        const own = truth.filter((frame) => frame.pid === pid);
        expect([count, gpu.worstNs]).toEqual([own.length, Math.max(...own.map(({ gpuNs }) => gpuNs))]);
      }
    },
    { hasFrames: true },
  ));

test("a diff has the report's counts and totals", () =>
  forTraces(15, async (processes) => {
    for (const by of ['name', 'kernel', 'zone']) {
      const { zones, totalNs } = await reportOf({ by, measure: 'bytes' });
      const { total, changes } = await diffTraces(file, file, { by, per: 'program', measure: 'bytes' });
      const rows = changes.filter(({ kind }) => isWork({ kind }) || kind === 'mixed');
      const isExact = workOf(processes).every(({ isTimed }) => isTimed);
      const figures = (name, kind, count, bytes, ns) => [name, kind, count, bytes, isExact && ns];
      expect(total.beforeNs).toBe(totalNs);
      expect(
        rows
          .map(({ name, kind, before, beforeNs }) =>
            figures(name, kind, before.count, before.bytes, beforeNs),
          )
          .sort(),
      ).toEqual(
        zones
          .filter((row) => by !== 'name' || isWork(row))
          .map((row) => figures(row.name, row.kind, row.count, row.bytes, row.totalNs))
          .sort(),
      );
    }
  }));

test("OpenTelemetry's metrics have the report's totals", () =>
  forTraces(
    15,
    async () => {
      const given = [];
      const metrics = { kernels: (_, totals) => given.push(...totals), work() {}, zone() {}, lost() {} };
      const span = { isRecording: () => false, setAttributes() {}, end() {} };
      const recorder = new TelemetryRecorder({ startSpan: () => span }, metrics);
      for await (const batch of readTrace(file)) recorder.onBatch(batch);
      const rows = (await reportOf()).zones.filter((row) => isWork(row) && row.kind !== 'draw');
      for (const { name } of rows) {
        const [own, exported] = [rows, given].map((all) => all.filter((row) => row.name === name));
        expect([sum(exported, 'count'), sum(exported, 'busyNs')]).toEqual([
          sum(own, 'count'),
          sum(own, 'totalNs'),
        ]);
      }
    },
    ALL_TIMED,
  ));

test('two parts of a trace add up to the whole', () =>
  forTraces(
    20,
    async () => {
      const ifTooShort = ({ message }) => expect(message).toContain('after the last submit') ?? { zones: [] };
      const reports = await Promise.all(
        [{}, { to: '0.2ms' }, { from: '0.2ms' }].map((part) => reportOf(part).catch(ifTooShort)),
      );
      const [whole, ...parts] = reports.map(({ zones }) => zones.filter(isWork));
      expect(tallyRows(parts.flat())).toEqual(tallyRows(whole));
    },
    ALL_TIMED,
  ));
