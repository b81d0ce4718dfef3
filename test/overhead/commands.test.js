const fs = require('node:fs');
const path = require('node:path');
const { useChromium } = require('../support/outputs/browser');
const { openReport, writeReport } = require('../support/outputs/report');
const { writeTrace } = require('../support/outputs/trace-writer');
const { runCli, temporaryDirectory } = require('../support/process');
const { traceRun } = require('../support/run/run');
const { breaches, simulated } = require('../support/simulated/driver');
const { COSTLY, TIMESTAMP_NS, rowOf } = require('./support');

const PROGRAM = [process.execPath, path.join(__dirname, 'program.js')];
const trace = (flags, driver = COSTLY) => traceRun(PROGRAM, { flags, env: simulated(driver) });

const directory = temporaryDirectory();
const newPage = useChromium();
let full, limited;
beforeAll(async () => {
  [full, limited] = await Promise.all([trace(['--overhead', 'off']), trace(['--overhead', '2%'])]);
  expect(breaches(full.stderr + limited.stderr)).toEqual([]);
}, 60_000);

test('a full run states its true cost, takes shares from net times, and says what it cannot measure', async () => {
  const { cost, zones } = await full.report();
  expect(cost).toMatchObject({ timestamps: 400 * 42, gpuNs: 400 * 42 * TIMESTAMP_NS, lostOverlapNs: 0 });
  expect(cost.hostNs).toBeGreaterThan(0);
  expect(cost.message).toContain('cannot be measured from inside');
  const text = await full.text();
  expect(text).not.toContain('For more accurate totals');
  // Only the last timestamp of each submission belongs to no dispatch.
  expect(rowOf(zones, 'short').share).toBeCloseTo((20 * 2000) / (20 * 20_000 + TIMESTAMP_NS), 6);
  expect(text).toMatch(/^short +dispatch +8,000 +27\.2 ms +16\.0 ms +27\.2 ms +10% /m);
  expect(text).toMatch(/Tracing cost the GPU about 23\.5 ms, 13% of its busy time, for 16,800 timestamps\./m);
});

test('a limited run has the same shares, marks its estimates, and costs less than its limit', async () => {
  const { cost, zones } = await limited.report();
  expect(cost.gpuNs / cost.busyNs).toBeLessThan(0.02);
  expect(rowOf(zones, 'long')).toMatchObject({ count: 8000, netNs: 8000 * 18_000 });
  const text = await limited.text();
  expect(text).toMatch(/^long +dispatch +8,000 +[\d,]+ +~155 ms +±0\.0% +~144 ms +~155 ms +~(89|90)% /m);
  expect(limited.stderr).toMatch(/^long +dispatch +8,000 +~155 ms +~(89|90)% /m);
  expect(limited.stderr).toMatch(/^To limit the overhead, [\d,]+ of 16,000 /m);
  expect(text).not.toContain('run with --overhead');
});

test('the verdict of a limited run gives a kernel its estimated time, and marks that', async () => {
  const file = path.join(directory, 'busy.gputrace');
  const dispatch = (name, start, end) => ({ name, start, end });
  writeTrace(file, (addProcess) => {
    const process = addProcess({ timestampCost: 1000 });
    // Untimed, the three dispatches overlap, and take 10 ms together. One after the other they take 20 ms.
    const timed = (at) => [
      dispatch('wide', at, at + 10e6),
      dispatch('thin', at + 10e6, at + 15e6),
      dispatch('thin', at + 15e6, at + 20e6),
    ];
    const window = process.beginWindow('all', 0);
    for (let i = 0, start = 0; i < 20; i++) {
      const end = start + (i < 2 ? 20e6 : 10e6);
      process.submit({
        start,
        end,
        submitted: 0,
        chance: 1e5,
        zones: i < 2 ? timed(start) : timed(0).map(({ name }) => ({ name })),
      });
      start = end;
    }
    process.endWindow(window, 230e6);
  });
  const { zones, findings, warnings } = JSON.parse((await runCli(['report', '--format=json', file])).stdout);
  expect(findings.find(({ type }) => type === 'verdict').message).toMatch(
    / 220 ms: about 110 ms in "(wide|thin)", which is 200 ms in the table, as if every run had been timed/,
  );
  expect(warnings.join()).toContain('The estimates add up to 400 ms, where the submissions took 220 ms');
  expect(rowOf(zones, 'wide').share).toBeCloseTo(0.5, 3);
  expect(rowOf(zones, 'all').share).toBe(1);
  expect(rowOf(zones, 'submit').share).toBeNull();
});

test('a diff does not take the timestamps of a larger sample for a change, also if their cost is unknown', async () => {
  // A dispatch takes 10 µs, and 5 µs more if it is timed.
  const write = (timedSubmits, runNs = 10e3) => {
    const file = path.join(directory, `${timedSubmits}-${runNs}.gputrace`);
    writeTrace(file, (addProcess) => {
      const process = addProcess();
      for (let i = 0, start = 0; i < 100; i++) {
        const eachNs = runNs + (i < timedSubmits ? 5e3 : 0);
        const zones = Array.from({ length: 20 }, (_, j) => ({
          name: 'step',
          ...(i < timedSubmits && { start: start + j * eachNs, end: start + (j + 1) * eachNs }),
        }));
        process.submit({ start, end: (start += 20 * eachNs), submitted: 0, chance: 1e5, zones });
      }
    });
    return file;
  };
  const verdictOf = async (before, after) =>
    JSON.parse((await runCli(['diff', '--format=json', before, after])).stdout).total.verdict;
  const [few, many] = [write(10), write(70)];
  expect([await verdictOf(few, many), await verdictOf(many, few)]).toEqual(['unclear', 'unclear']);
  expect(await verdictOf(few, write(10, 13e3))).toBe('slower');
});

test('a run says why it does not know the cost of a timestamp', async () => {
  const { stderr, report, text } = await trace([], { ...COSTLY, families: '7:1:64' });
  expect(stderr).toContain('Tracing took at least');
  expect(await text()).toContain('is unknown, because the program uses every queue');
  expect((await report()).cost.gpuNs).toBeNull();
});

test('the HTML report marks the estimates, and states the cost', async () => {
  const page = await newPage();
  expect(await openReport(page, await writeReport(limited.trace))).toEqual([]);
  const row = await page.locator('tr.row', { hasText: 'long' }).innerText();
  expect(row).toMatch(
    /8,000\s+\([\d,]+ timed\)\s+~155 ms\s+±0\.0%\s+~144 ms\s+~155 ms\s+~144 ms\s+~(89|90)%/,
  );
  await page.click('#tabs >> text=Findings');
  expect(await page.textContent('body')).toMatch(
    /Tracing cost the GPU.*To limit the overhead|To limit the overhead.*Tracing cost the GPU/s,
  );
});

test('a limited trace is smaller than a full one', () => {
  expect(fs.statSync(limited.trace).size).toBeLessThan(fs.statSync(full.trace).size);
});

test('diff, kernel, CSV and a part of the trace know of the untimed zones', async () => {
  const [diff, kernel, csv, chrome, part] = await Promise.all([
    runCli(['diff', full.trace, limited.trace]),
    runCli(['kernel', limited.trace, 'long']),
    runCli(['report', '--format=csv', limited.trace]),
    runCli(['report', '--format=chrome', limited.trace]),
    runCli(['report', '--format=json', '--from=0', limited.trace]),
  ]);
  expect(diff.stdout).toMatch(/^long +same +144 ms +~144 ms +~.* 8,000 \/ 8,000 \([\d,]+ timed\) /m);
  // The full trace is longer only by its timestamps, which the diff leaves out.
  expect(diff.stdout).toMatch(/^all GPU time +\w+ +160 ms +160 ms [^]*had more timestamps/m);
  expect(kernel.stdout).toMatch(/^runs +8,000, in ~155 ms ±0\.0%$/m);
  expect(csv.stdout).toMatch(/^long,dispatch,.*,18000,,,/m);
  expect(chrome.stdout).toContain('"submit, not sampled"');
  expect(csv.stderr).toContain('To limit the overhead');
  expect(rowOf(JSON.parse(part.stdout).zones, 'long').count).toBe(8000);
});

test.each([
  [['--overhead', '0'], 'Give auto, off, or a number of per cent'],
  [['--overhead', '2', '--detail', 'submit'], 'Use --detail dispatch or draw'],
])('run %j is refused', async (flags, message) => {
  expect(await trace(flags)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
