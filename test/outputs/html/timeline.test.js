// The timeline of the HTML report, by pointer and by keyboard.
/* global document */
const path = require('node:path');
const { writeTrace } = require('../../support/outputs/trace-writer');
const { writeLongTrace, writeVariedTrace } = require('../../support/outputs/traces');
const { temporaryDirectory } = require('../../support/process');
const { SETUPS, useReportPage, writeFramesTrace, Y } = require('./support');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const frames = writeFramesTrace(file('frames'));
const varied = writeVariedTrace(file('varied'));
const long = writeLongTrace(file('long'), 2000);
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
    const trace = writeTrace(file('crowded'), (addProcess) => {
      const app = addProcess();
      for (let i = 0; i < 20; i++) app.submit({ queue: `queue ${i}`, start: 0, end: 1e6 });
    });
    await report.open(trace);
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
    await report.press('ArrowDown');
    expect(await report.selected()).toBe('7.00 ms | GPU idle');
    await report.press('Escape', 'Escape', '0');
    expect([await report.selected(), await report.text('#scope'), await report.view()]).toEqual([
      '',
      '',
      whole,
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
