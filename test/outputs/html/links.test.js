// The table, the findings, the frames and the flame graph of the HTML report, and where their links lead.
/* global location */
const path = require('node:path');
const { HostTrace } = require('../../support/outputs/host-trace');
const { writeKernelTrace } = require('../../support/outputs/kernels');
const { writeTrace } = require('../../support/outputs/trace-writer');
const { writeLongTrace } = require('../../support/outputs/traces');
const { runCli, temporaryDirectory } = require('../../support/process');
const { SETUPS, useReportPage, writeFramesTrace, Y } = require('./support');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const frames = writeFramesTrace(file('frames'));
const kernels = writeKernelTrace(file('kernels'));
const long = writeLongTrace(file('long'), 2000);
/** A pass with a label in it and no timed draws, and a dispatch that has a net time. */
const mixed = writeTrace(file('mixed'), (addProcess) => {
  const app = addProcess({ timestampCost: 100 });
  const work = [{ name: 'blur', start: 5000, end: 7000 }];
  const zones = [
    {
      name: 'scene',
      kind: 'renderPass',
      start: 0,
      end: 5000,
      zones: [{ name: 'ball', kind: 'label', start: 1000, end: 4000 }],
    },
    { name: 'barriers', kind: 'barrier', start: 5000, end: 7000, zones: work },
  ];
  app.submit({ start: 0, end: 7500, zones });
});

/** prepare() runs for longest while the GPU is busy. Garbage collection is a small part of two gaps. */
const overlapping = writeTrace(file('overlapping'), (addProcess) => {
  const host = new HostTrace(addProcess());
  const stack = ['prepare /app/app.js:7'];
  host.work(0, 20).span('script', 1, 15, { stack });
  host.span('gc', 20, 21).span('script', 21, 30, { stack }).work(30, 31);
  host.span('gc', 31, 33).span('script', 33, 38, { stack }).work(38, 39);
});

/** 21% of its time is in kernels that are each too narrow to draw. */
const narrow = writeTrace(file('narrow'), (addProcess) => {
  const zones = Array.from({ length: 2100 }, (_, i) => ({
    name: `step ${i}`,
    start: 1000 * i,
    end: 1000 * i + 1000,
  }));
  addProcess().submit({ start: 0, end: 1e7, zones: [...zones, { name: 'wide', start: 2.1e6, end: 1e7 }] });
});

describe.each(SETUPS)('$browser, $theme, $width px', (setup) => {
  const report = useReportPage(setup);

  test('it opens on the causes and the costliest work, apart from what encloses it', async () => {
    await report.open(kernels);
    expect(await report.texts('tr.section, tr.row > th')).toEqual([
      ...['GPU work', 'blur', 'step, 2 kernels', 'upload'],
      ...["The program's zones", 'request'],
      ...['Labels and submissions, which enclose the work', 'submit', 'conv'],
    ]);
    expect((await report.rows())[3]).toMatchObject({ Total: '1.40 µs', Self: '0 ns', Share: '70%' });
    expect([await report.isInSight('#causes'), await report.isInSight('tr.row')]).toEqual([true, true]);
  });

  test('the table sorts both ways, and groups by each key', async () => {
    await report.open(kernels);
    await report.click('thead button', 'Median');
    await report.click('thead button', 'Median');
    expect((await report.names()).slice(0, 3)).toEqual(['upload', 'step, 2 kernels', 'blur']);
    await report.click('.choices button', 'shape');
    expect(await report.names()).toEqual(['upload', 'step, 2 kernels', 'blur 64x2x1', 'blur 128x2x1']);
    await report.open(frames, { by: ['line'] });
    expect(await report.text('#table-notes')).toContain('run --stacks');
  });

  test.each([
    ['kernels', kernels, ['name', 'kernel', 'position', 'zone', 'line']],
    ['mixed', mixed, ['name', 'shape']],
  ])('a range around all of %s has the figures of the whole trace', async (_, trace, keys) => {
    await report.open(trace);
    const tables = async () => {
      const all = [];
      for (const key of keys) {
        await report.click('.choices button', key);
        all.push((await report.rows()).map((row) => Object.values(row).join().replace(', 2 kernels', '')));
      }
      return all;
    };
    const whole = await tables();
    await report.press('m');
    expect(await report.text('#scope')).toMatch(/^Range/);
    expect((await tables()).map((rows) => rows.sort())).toEqual(whole.map((rows) => rows.sort()));
  });

  test('the table sums up its rows, or those of a search, and each share has its time beside it', async () => {
    await report.open(kernels);
    const headings = await report.texts('#table thead th');
    const firstSum = async () => {
      const cells = await report.texts('tbody:first-of-type tr.sum > *');
      return Object.fromEntries(headings.map((heading, i) => [heading, cells[i]]));
    };
    expect(await firstSum()).toMatchObject({
      Name: 'All 3 rows',
      Count: '6',
      Total: '2.00 µs',
      Share: '100%',
      Median: '',
    });
    expect(headings[headings.indexOf('Share') - 1]).toBe('GPU time');
    expect((await report.rows())[3]).toMatchObject({ Self: '0 ns', 'GPU time': '1.40 µs', Share: '70%' });
    await report.search('p');
    expect(await report.texts('tr.sum > *')).toEqual(
      expect.arrayContaining(['All 2 rows found', '3', '550 ns', '28%']),
    );
  });

  test('labels have a total only if none of them can lie inside another', async () => {
    await report.open(long);
    const total = async () => (await report.texts('tbody:last-of-type tr.sum > *'))[3];
    expect(await total()).toBe('');
    await report.search('layer');
    expect(await total()).toMatch(/^[\d.]+ .s$/);
  });

  test('the key that tells rows of a long name apart is in sight', async () => {
    const trace = writeTrace(file('long names'), (addProcess) => {
      const zones = [1, 2].map((x) => ({
        name: 'mul_mat_'.repeat(40),
        groups: [x, 1, 1],
        start: 100 * x,
        end: 100 * x + x,
      }));
      addProcess().submit({ start: 0, end: 300, zones });
    });
    await report.open(trace, { by: ['shape'] });
    expect((await report.names()).map((name) => name.slice(-5))).toEqual(['2x1x1', '1x1x1']);
    const isCut = ({ scrollWidth, clientWidth, scrollHeight, clientHeight }) =>
      scrollWidth > clientWidth || scrollHeight > clientHeight + 1;
    expect(await report.page.$eval('tr.row .name button', isCut)).toBe(false);
  });

  test("a frame's table begins in sight, wherever the page was scrolled to", async () => {
    await report.open(long);
    await report.click('tr.row button', 'layer 9');
    await report.scrollToEnd();
    await report.click('#selection .link', 'frame');
    await report.painted();
    expect([await report.isInSight('#scope span'), await report.isInSight('tr.row')]).toEqual([true, true]);
  });

  test("a kernel's WGSL opens at most of the window's width", async () => {
    await report.open(kernels);
    await report.click('tr.row button', 'blur');
    await report.click('#kernel button', 'Show its WGSL');
    expect(await report.isInSight('#code pre')).toBe(true);
    expect(await report.page.$eval('#code pre', ({ clientWidth }) => clientWidth)).toBeGreaterThan(
      0.8 * setup.width,
    );
  });

  test('a row leads to a typical zone, its maximum to the longest, and a bar to those in it', async () => {
    await report.open(frames);
    await report.click('tr.row button', 'blur');
    expect([await report.selected(), await report.text('#matches')]).toEqual(['2.50 ms | blur', '2 of 4']);
    await report.click('tr.row .maxNs button');
    expect(await report.selected()).toBe('12.0 ms | blur');
    const { from, length } = await report.view();
    expect([from < 21, from + length > 33]).toEqual([true, true]);
    await report.click('.histogram button:enabled');
    expect([await report.selected(), await report.text('#matches')]).toEqual(['2.00 ms | blur', '1 of 1']);
  });

  test('a row far down has its histogram and the timeline in sight, and the bars add up', async () => {
    await report.open(long);
    await report.click('tr.row button', 'layer 9');
    expect(await report.text('#panel h2')).toBe('layer 9');
    for (const selector of ['.distribution', '#timeline', 'tr[aria-selected="true"]'])
      expect([selector, await report.isInSight(selector)]).toEqual([selector, true]);
    const bars = await report.page.$$eval('.histogram button', (all) =>
      all.map(({ title }) => parseInt(title)),
    );
    expect(bars.reduce((sum, zones) => sum + zones)).toBe(20);

    await report.open(long, { fragment: await report.fragment() });
    for (const selector of ['.distribution', '#table thead th'])
      expect([selector, await report.isInSight(selector)]).toEqual([selector, true]);
  });

  test('a zone links back to its row, to the zone around it and to its frame', async () => {
    await report.open(frames);
    await report.click('#tabs button', 'Findings');
    await report.drag(33.5, Y.work);
    await report.click('#selection .link', 'Show its row');
    expect(await report.text('tr[aria-selected="true"] :focus')).toBe('sharpen');
    await report.click('#selection .link', 'zone layer');
    expect(await report.text('tr[aria-selected="true"] :focus')).toBe('layer');
    await report.click('#selection .link', 'frame 3');
    expect(await report.text('#scope')).toMatch(/^Frame 3/);
  });

  test("a kernel's panel has every word and figure that `gpu-tracer kernel` prints", async () => {
    await report.open(kernels);
    await report.click('tr.row button', 'blur');
    const panel = await report.text('#kernel');
    const { stdout } = await runCli(['kernel', kernels, 'blur']);
    const cells = stdout
      .replace('-o FILE writes', '')
      .replace('WGSL:', 'WGSL')
      .split(/\n| {2,}/)
      .map((cell) => cell.trim());
    expect(cells).toEqual(
      expect.arrayContaining(['Register Count', '64x2x1', 'app.mjs:42', 'fn gaussian() {']),
    );
    expect(cells.filter((cell) => !panel.includes(cell))).toEqual([]);
    await report.click('#kernel button', '128x2x1');
    expect(await report.selected()).toBe('600 ns | blur');
    await report.click('tr.row button', 'step');
    await report.click('#kernel button', 'step@2222');
    expect(await report.selected()).toBe('150 ns | step');
  });

  test('a minor cause leads to the gap that has most of it, and a function to where the GPU waited', async () => {
    await report.open(overlapping, { fragment: '#tab=findings' });
    await report.click('#causes button', 'garbage collection');
    expect(await report.selected()).toBe('7.00 ms | GPU idle');
    expect(await report.text('#selection .details')).toContain('garbage collection: about 29%, 2.00 ms');
    await report.click('#findings .link', 'prepare');
    expect(await report.selected()).toBe('about 9.00 ms | prepare');
  });

  test('with a filter, the advice and the verdict lead to no other kernel than their own', async () => {
    await report.open(frames, { filter: 'sharpen' });
    await report.click('#tabs button', 'Findings');
    expect(await report.text('#verdict')).toContain('"blur"');
    expect(await report.text('#advice li:first-child .message')).toMatch(/^blur/);
    expect(await report.texts('#verdict .link, #advice li:first-child .link')).toEqual([]);
    await report.click('#causes button', 'GPU work');
    expect(await report.selected()).toBe('');
  });

  test('a range counts the calls that it leaves out, and a frame says why the GPU was idle', async () => {
    await report.open(frames, { fragment: '#range=15000000_17000000' });
    expect(await report.text('#table-notes')).toMatch(/during 2\.00 ms .* 1 host call is left out/);
    await report.click('.frame', '3');
    expect(await report.text('#table-notes .idle')).toMatch(
      /during 12\.0 ms .* JavaScript, chiefly in prepare/,
    );
    await report.click('#table-notes .link');
    expect(await report.selected()).toBe('12.0 ms | GPU idle');
  });

  test('the chart numbers the frames and has the budget, and a frame lists what it holds', async () => {
    await report.open(frames, { frameBudgetNs: 16e6 });
    expect(await report.text('.frame, .budget')).toBe('1 | 2 | 3 | 4 | budget 16.0 ms');
    await report.click('.frame.over');
    expect(await report.text('#selection .details')).toMatch(
      /^13\.0 ms of GPU time · 9\.00 ms over the budget/,
    );
    expect((await report.rows())[0]).toMatchObject({
      Name: 'blur',
      Count: '1',
      Total: '12.0 ms',
      Share: '92%',
    });
    await report.press('ArrowLeft');
    expect(await report.selected()).toBe('10.0 ms | Frame 2');
    expect(await report.rows()).toContainEqual(
      expect.objectContaining({ Name: 'writeBuffer', Total: '5.50 ms' }),
    );
    await report.drag(12, Y.work);
    await report.press('0');
    await report.drag(50, Y.frames);
    expect(await report.text('#scope')).toMatch(/^Frame 4/);
  });

  test('the flame graph nests zones and stacks, zooms, and leads to the timeline', async () => {
    await report.open(kernels);
    await report.click('#tabs button', 'Flame graph');
    expect((await report.texts('#flame button')).slice(0, 4)).toEqual([
      'All GPU time 2.00 µs',
      'request 1.40 µs',
      'blur 450 ns',
      'step 150 ns',
    ]);
    await report.click('.choices button', 'zones and stacks');
    await report.click('#flame button', 'predict');
    expect(await report.text('#flame .name')).toBe(
      'All GPU time | request | conv | (anonymous) app.mjs:50 | predict | run | blur',
    );
    expect(await report.text('#flame-node')).toMatch(/^1\.00 µs predict 50%/);
    await report.click('#flame button', 'blur');
    expect(await report.selected()).toBe('600 ns | blur');
    await report.click('#flame button', 'All GPU time');
    await report.click('#flame button', 'blur 450 ns');
    expect(await report.selected()).toBe('450 ns | blur');
  });

  test('a click in the flame graph leaves the table its frame and its grouping', async () => {
    await report.open(frames, { fragment: '#tab=flame&by=shape&frame=0_2' });
    await report.click('#flame button', 'blur');
    expect(await report.selected()).toBe('12.0 ms | blur');
    await report.click('#tabs button', 'Table');
    expect(await report.text('.choices [aria-pressed="true"], #scope span')).toBe('shape | Frame 2');
  });

  test('the flame graph puts narrow nodes together, leaves no blank, and shows them on a click', async () => {
    await report.open(narrow, { fragment: '#tab=flame' });
    const blank = () =>
      report.page.$$eval('#flame button', (all) => {
        const last = all.filter(({ style }) => style.top === all.at(-1).style.top);
        return Math.abs(100 - last.reduce((sum, { style }) => sum + parseFloat(style.width), 0));
      });
    expect(await report.texts('#flame button')).toEqual([
      'All GPU time 10.0 ms',
      'wide 7.90 ms',
      '2,100 narrower 2.10 ms',
    ]);
    await report.click('#flame button', '2,100 narrower');
    expect(await blank()).toBeLessThan(0.1);
    await report.click('#flame button', '50 narrower');
    expect(
      (await report.texts('#flame button')).filter((text) => /^step \d+ 1.00 µs$/.test(text)),
    ).toHaveLength(50);
    expect(await blank()).toBeLessThan(0.1);
  });

  test('the keyboard alone reaches the frames, the rows, a bar and the flame graph', async () => {
    await report.open(frames);
    await report.tabTo('#frame-chart');
    await report.press('End');
    expect(await report.selected()).toBe('10.0 ms | Frame 4');
    await report.tabTo('tr.row button');
    await report.press('ArrowDown', 'Enter');
    expect(await report.selected()).toBe('1.00 ms | sharpen');
    await report.tabTo('.histogram button');
    await report.press('Enter');
    expect(await report.text('#highlighted')).toMatch(/^sharpen, one bar/);

    await report.open(frames, { fragment: '#tab=flame' });
    await report.tabTo('#flame button', 'layer');
    await report.press('Enter');
    expect(await report.selected()).toBe('13.0 ms | layer');
  });

  test('Back undoes a search, and showing all', async () => {
    await report.open(frames);
    await report.click('tr.row .maxNs button');
    await report.press('w');
    const before = await report.view();
    await report.press('0');
    await report.back();
    expect(await report.view()).toEqual(before);
    await report.search('sharpen');
    await report.press('Enter', 'Enter');
    await report.back();
    await report.back();
    expect([await report.selected(), await report.view()]).toEqual(['12.0 ms | blur', before]);
  });

  test('a search finds a kernel in a table by zone, and Escape closes the help first', async () => {
    await report.open(frames, { by: ['zone'] });
    await report.search('sharpen');
    await report.press('Enter');
    expect(await report.text('#matches')).toBe('1 of 4');
    await report.click('[popovertarget]');
    await report.press('Escape');
    expect([await report.texts(':popover-open'), await report.selected()]).toEqual([[], '1.00 ms | sharpen']);
  });

  test('Back returns to each earlier view, and an address opens the same view', async () => {
    await report.open(frames);
    const seen = async () => [
      await report.selected(),
      await report.names(),
      await report.text('#matches'),
      await report.view(),
    ];
    await report.press('w');
    const zoomed = await report.view();
    await report.click('.choices button', 'shape');
    await report.search('r 8x');
    await report.click('tr.row button');
    const [before, fragment] = [await seen(), await report.fragment()];
    expect(before.slice(0, 3)).toEqual(['2.50 ms | blur', ['blur 8x4x1'], '2 of 4']);
    await report.click('#causes button', 'uploading');
    await report.back();
    expect(await seen()).toEqual(before);
    for (let step = 0; step < 3; step++) await report.back();
    expect((await report.view()).length).toBeCloseTo(zoomed.length, 4);
    expect(await report.text('.choices [aria-pressed="true"]')).toBe('name');

    await report.open(frames, { fragment });
    expect(await seen()).toEqual(before);
    await report.press('0');
    await report.page.waitForFunction(() => !location.hash.includes('view='));
  });
});
