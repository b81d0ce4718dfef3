// The timeline of the HTML report, by pointer and by keyboard.
/* global document, location */
const path = require('node:path');
const { RATES, runsOf, writeMetricsTrace } = require('../../support/gpu-metrics');
const { writeTrace } = require('../../support/outputs/trace-writer');
const { writeLongTrace, writeVariedTrace } = require('../../support/outputs/traces');
const { temporaryDirectory } = require('../../support/process');
const { SETUPS, useReportPage, writeFramesTrace, Y } = require('./support');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const frames = writeFramesTrace(file('frames'));
const varied = writeVariedTrace(file('varied'));
const long = writeLongTrace(file('long'), 2000);
const crowded = writeTrace(file('crowded'), (addProcess) => {
  const app = addProcess();
  for (let i = 0; i < 20; i++) app.submit({ queue: `queue ${i}`, start: 0, end: 1e6 });
});
const LONG_NAME = `long ${'x'.repeat(4000)}`;
/** After a second, a zone of 2 ns, another of 3 ns and then one of a second. */
const extremes = writeTrace(file('extremes'), (addProcess) => {
  const app = addProcess();
  app.submit({ start: 0, end: 1e9, zones: [{ name: LONG_NAME, start: 0, end: 1e9 }] });
  const zones = [0, 2, 5].map((at, i) => ({ name: 'step', start: 1e9 + at, end: 1e9 + [2, 5, 1e9][i] }));
  app.submit({ start: 1e9, end: 2e9, zones });
});

describe.each(SETUPS)('$browser, $theme, $width px', (setup) => {
  const report = useReportPage(setup);

  test('hovering describes a zone, a counter, a call and a sampled function', async () => {
    await report.open(frames);
    const tips = [];
    for (const [ms, y] of [
      [2, Y.work],
      [30, Y.memory],
      [17, Y.calls],
      [40, Y.script],
    ]) {
      await report.point(ms, y);
      tips.push(await report.text('#tooltip p'));
    }
    expect(tips).toEqual([
      '2.00 ms blur | dispatch | 8x4x1 workgroups | at 1.000 000 ms on main',
      '1.50 GiB heap 0 | since 0 ns',
      '5.50 ms writeBuffer | call | at 14.500 000 ms on main',
      'about 12.0 ms prepare | from samples | /app/app.js:7 | at 34.000 000 ms on main, JavaScript',
    ]);
  });

  test('a GPU metric is drawn where it was sampled, and nowhere else', async () => {
    const runs = runsOf([{ name: 'copy', ns: 30e6, rates: RATES.streaming }], { start: 0 });
    await report.open(writeMetricsTrace(file('metrics'), runs, { lost: [[10e6, 20e6]] }));
    const [inPlot, abovePlot] = [98, 74];
    const seen = [];
    for (const ms of [7.3, 17.3]) {
      const isFilled = `${await report.pixel(ms, inPlot)}` !== `${await report.pixel(ms, abovePlot)}`;
      await report.point(ms, inPlot);
      seen.push([await report.text('#tooltip strong'), isFilled]);
    }
    expect(seen).toEqual([
      ['1,200 GB/s', true],
      ['not sampled', false],
    ]);
  });

  test('a long name hides no duration', async () => {
    await report.open(extremes);
    await report.point(500, 56);
    expect(await report.text('#tooltip strong')).toBe('1.00 s');
    await report.drag(500, 56);
    expect(await report.text('#selection strong')).toBe('1.00 s');
    expect(await report.isInSight('#selection strong')).toBe(true);
  });

  test('a gap shows its length and its cause, on its queue and on the idle track', async () => {
    await report.open(frames);
    await report.drag(40, Y.work);
    expect(await report.selected()).toBe('12.0 ms | Gap');
    expect(await report.text('#selection .details')).toMatch(
      /^JavaScript: about 100% of it · chiefly in prepare \(app\.js:7\)/,
    );
    await report.drag(17, Y.idle);
    expect(await report.selected()).toBe('6.50 ms | GPU idle');
    expect(await report.text('#selection .details')).toMatch(
      /^uploading: 85% of it · chiefly in writeBuffer/,
    );
  });

  test('a gap of one queue says if another was busy', async () => {
    const trace = writeTrace(file('queues'), (addProcess) => {
      const app = addProcess();
      for (const [queue, start, end] of [
        ['main', 0, 1e6],
        ['copy', 1e6, 4e6],
        ['main', 5e6, 6e6],
      ])
        app.submit({ queue, start, end });
    });
    await report.open(trace);
    await report.drag(3, 38);
    expect(await report.selected()).toBe('4.00 ms | Gap');
    expect(await report.text('#selection .details')).toMatch(
      /^unknown: 25% of it · .*another queue was busy for 75% of it/,
    );
  });

  test("dragging measures a range, and makes the table that range's", async () => {
    await report.open(frames);
    await report.drag(8, Y.work, 33.5);
    expect(await report.text('#scope')).toMatch(/^Range of 25\.[456] ms/);
    expect((await report.rows()).slice(0, 2)).toMatchObject([
      { Name: 'blur', Count: '2', Total: '14.5 ms' },
      { Name: 'sharpen', Count: '1', Total: '1.00 ms' },
    ]);
    expect(await report.text('#table-notes')).toContain('3 zones are left out for reaching beyond it.');
    await report.click('#scope');
    expect((await report.rows())[0]).toMatchObject({ Name: 'blur', Count: '4' });
  });

  test('Ctrl and the wheel zoom about the pointer, and dragging the ruler pans', async () => {
    await report.open(frames);
    const whole = await report.view();
    await report.point(30, Y.work);
    await report.page.keyboard.down('Control');
    await report.page.mouse.wheel({ deltaY: -300 });
    await report.page.keyboard.up('Control');
    await report.page.waitForFunction(
      (ms) => document.getElementById('timeline').dataset.lengthNs < 1e6 * ms - 1,
      {},
      whole.length,
    );
    const near = await report.view();
    expect((30 - near.from) / near.length).toBeCloseTo((30 - whole.from) / whole.length, 1);
    await report.drag(30, Y.ruler, 26);
    expect((await report.view()).from - near.from).toBeCloseTo(4, 0);
    await report.click('#zoom-all');
    expect(await report.view()).toEqual(whole);
  });

  test('the wheel reaches the tracks that do not fit', async () => {
    await report.open(crowded);
    const whole = await report.view();
    await report.point(0.5, 100);
    await report.page.mouse.wheel({ deltaY: 120 });
    await report.page.waitForFunction(() => document.getElementById('timeline').scrollTop > 50);
    expect(await report.view()).toEqual(whole);
  });

  test('the keyboard alone selects, zooms, pans and measures', async () => {
    await report.open(frames);
    const whole = await report.view();
    await report.tabTo('#timeline');
    await report.press('ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowDown', 'Enter');
    expect(await report.selected()).toBe('2.00 ms | blur');
    const fitted = await report.view();
    expect(fitted.length).toBe(2.4);
    await report.press('d');
    expect((await report.view()).from).toBeGreaterThan(fitted.from);
    await report.press('m', 'Shift+ArrowRight');
    expect(await report.text('#scope')).toMatch(/^Range of 3\.00 ms/);
    await report.press('d', 'd', 'ArrowDown');
    expect(await report.selected()).toBe('7.00 ms | GPU idle');
    await report.press('Escape', 'Escape', '0');
    expect([await report.selected(), await report.text('#scope'), await report.view()]).toEqual([
      '',
      '',
      whole,
    ]);
  });

  test('Up and Down stay at one time, and Left and Right lead from a gap to the zones beside it', async () => {
    await report.open(frames, { fragment: '#view=32000000_33900000' });
    await report.drag(33.5, Y.work);
    const before = await report.view();
    // No row below has anything in view.
    await report.press('ArrowDown', 'ArrowUp', 'ArrowUp', 'ArrowUp');
    expect(await report.selected()).toBe('25.0 ms | Frame 3');
    await report.press('ArrowDown', 'ArrowDown', 'ArrowDown');
    expect([await report.selected(), await report.view()]).toEqual(['1.00 ms | sharpen', before]);

    await report.press('0');
    const beside = [];
    for (const key of ['ArrowRight', 'ArrowLeft']) {
      await report.drag(40, Y.work);
      await report.press(key);
      beside.push(await report.selected());
    }
    expect(beside).toEqual(['4.00 ms | submit', '13.0 ms | submit']);
  });

  test('an address has the same tracks in sight, at the same height', async () => {
    await report.open(crowded);
    await report.drag(0.5, 38);
    await report.page.$eval('#timeline', ({ style }) => void (style.height = '200px'));
    await report.scrollTracks(150);
    await report.page.waitForFunction(() => location.hash.includes('top=150&height=200'));
    await report.open(crowded, { fragment: await report.fragment() });
    expect(await report.page.$eval('#timeline', (box) => [box.scrollTop, box.offsetHeight])).toEqual([
      150, 200,
    ]);
  });

  test('a search finds each run once, finds a line, and begins with what is nearest to the view', async () => {
    const trace = writeTrace(file('labelled'), (addProcess) => {
      const app = addProcess();
      [13, 130].forEach((line, i) =>
        app.stackFrame(i + 1, 0, { function: '', file: '/app/app.mjs', line, column: 1 }),
      );
      for (let i = 0; i < 10; i++) {
        const times = { start: 1e7 * i, end: 1e7 * i + 1e6 };
        const work = { name: 'mul_mat', ...times, attributes: { stack: i < 3 ? 1 : 2 } };
        app.submit({
          ...times,
          zones: [{ name: 'mul_mat (8,1,1)', kind: 'label', ...times, zones: [work] }],
        });
      }
    });
    await report.open(trace, { fragment: '#view=63000000_68500000' });
    await report.search('mul_mat');
    await report.press('Enter');
    expect([await report.text('#matches'), await report.selected()]).toEqual([
      '8 of 10',
      '1.00 ms | mul_mat',
    ]);
    await report.search('app.mjs:13');
    await report.press('Enter');
    expect([await report.text('#matches'), await report.text('#selection .link:last-child')]).toEqual([
      '3 of 3',
      'line app.mjs:13',
    ]);
  });

  test('keys work after a click on the table', async () => {
    await report.open(frames);
    await report.click('tr.row button', 'sharpen');
    const { length } = await report.view();
    await report.press('w');
    expect((await report.view()).length).toBeCloseTo(length / 1.5);
    await report.press('n');
    expect(await report.text('#matches')).toBe('2 of 4');
  });

  test("a search gives the table's count and its place in it, ignores spaces and case, and dims the rest", async () => {
    await report.open(frames);
    const [blur, sharpen] = [await report.pixel(32, Y.work), await report.pixel(33.5, Y.work)];
    await report.press('/', 'S', 'h', ' ');
    expect(await report.rows()).toMatchObject([{ Name: 'sharpen', Count: '4' }]);
    expect(await report.text('#matches')).toBe('4 found');
    expect(await report.pixel(32, Y.work)).not.toEqual(blur);
    expect(await report.pixel(33.5, Y.work)).toEqual(sharpen);
    await report.press('Enter', 'Enter', 'Enter');
    expect(await report.text('#matches')).toBe('3 of 4');
    await report.press('Enter', 'Enter', 'Shift+Enter');
    expect(await report.text('#matches')).toBe('4 of 4');

    await report.search('prepare');
    expect(await report.text('#matches, .empty')).toMatch(/^3 found \| No row has "prepare".* has spans/);
    await report.search('nothing');
    expect(await report.text('#matches')).toBe('No match');
  });

  test('each match is in view at a useful size, and has a position of its own', async () => {
    await report.open(extremes);
    await report.search('step');
    const visits = [];
    for (let i = 0; i < 3; i++) {
      await report.press('Enter');
      visits.push([
        /at (.*) on/.exec(await report.text('#selection .details'))[1],
        (await report.view()).length,
      ]);
    }
    expect(visits).toEqual([
      ['1.000 000 000 s', 50e-6],
      ['1.000 000 002 s', 50e-6],
      ['1.000 000 005 s', 2020],
    ]);
  });

  test('a window counts once, and zones that overlap without nesting can both be reached', async () => {
    await report.open(varied);
    const found = [];
    for (const name of ['first', 'second', 'step']) {
      await report.search(name);
      await report.press('Enter');
      found.push(`${await report.text('#matches')}: ${await report.selected()}`);
    }
    expect(found).toEqual(['1 of 1: 100 ns | first', '1 of 1: 70 ns | second', '1 of 1: 40.0 µs | step']);
  });

  test('a zone that holds idle time shows its duration and its busy time, each under its name', async () => {
    await report.open(varied);
    await report.search('across');
    await report.press('Enter');
    expect(await report.selected()).toBe('duration 1.34 µs, busy 540 ns | across');
    expect(await report.rows()).toMatchObject([{ 'Max busy': '540 ns' }]);
  });

  test('past its limit the report says what it merged, and still counts and finds every row', async () => {
    await report.open(long, { maxSpans: 500 });
    expect(await report.text('#warnings')).toMatch(
      /[\d,]+ of them are merged into \d+ blocks, each shorter than/,
    );
    expect((await report.rows()).reduce((sum, { Count }) => sum + Number(Count), 0)).toBe(2000);
    await report.click('tr.row button', 'silu');
    expect(await report.selected()).toMatch(/ \| \d+ merged zones$/);
    expect(await report.text('#matches')).toMatch(/more are merged$/);
    await report.press('Escape', '0', 'm');
    expect(await report.text('#table-notes')).toMatch(/zones are left out for being merged/);
  });
});
