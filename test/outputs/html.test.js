/* global document, getComputedStyle, requestAnimationFrame */
const path = require('node:path');
const { printable } = require('../../dist/util/text');
const { useChromium } = require('../support/outputs/browser');
const { openReport, writeReport } = require('../support/outputs/report');
const { writeKernelTrace } = require('../support/outputs/kernels');
const { writeTrace } = require('../support/outputs/trace-writer');
const { AWKWARD_NAMES, writeLongTrace, writeVariedTrace } = require('../support/outputs/traces');
const { temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const varied = writeVariedTrace(path.join(directory, 'varied.gputrace'));
const long = writeLongTrace(path.join(directory, 'long.gputrace'), 2000);
/** One queue and one counter over 1 ms. Its rows are the submission, then its two dispatches. */
const simple = writeTrace(path.join(directory, 'simple.gputrace'), (addProcess) => {
  addProcess({ pid: 99, command: 'node probe.js' });
  const app = addProcess();
  const zones = [
    { name: 'left', start: 0, end: 250_000, groups: [8, 4, 1] },
    { name: 'right', start: 500_000, end: 1_000_000 },
  ];
  app.submit({ start: 0, end: 1_000_000, zones });
  app.counter('power', 'W', 0, 100);
  app.counter('power', 'W', 500_000, 250);
  app.counter('power', 'W', 1_000_000, 50);
});
const [DISPATCH_Y, PLOT_Y] = [76, 140];

const newPage = useChromium();
let faults = [];
afterEach(() => expect(faults).toEqual([]));

async function open(trace, { maxSpans, ...options } = {}) {
  const page = await newPage(options);
  faults = await openReport(page, await writeReport(trace, maxSpans));
  return page;
}

const painted = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function view(page) {
  await painted(page);
  return page.$eval('#timeline', ({ dataset }) => ({ from: +dataset.fromNs, length: +dataset.lengthNs }));
}

/** Moves the pointer to a share of the timeline's width. */
async function point(page, share, y) {
  const box = await page.locator('canvas').boundingBox();
  await page.mouse.move(box.x + share * box.width, box.y + y);
}

async function pixel(page, share, y) {
  await painted(page);
  return page.$eval(
    'canvas',
    (canvas, [share, y]) => [...canvas.getContext('2d').getImageData(share * canvas.width, y, 1, 1).data],
    [share, y],
  );
}

const column = (page, n) => page.locator(`tbody tr > :nth-child(${n})`).allTextContents();

test('names stay text, and the findings are shown', async () => {
  const page = await open(varied);
  expect(await column(page, 1)).toEqual(
    expect.arrayContaining(AWKWARD_NAMES.map((name) => printable(name, 300))),
  );
  await page.fill('#search', '<img');
  await page.press('#search', 'Enter');
  expect(await page.textContent('#selection')).toContain(AWKWARD_NAMES[1]);
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.title()).toBe('node app.js');
  expect(await page.textContent('#findings')).toContain('copy (pid 100) was busy for 100% of 10.0 µs.');
});

test("the table counts a row's kernels, and gives a zone its share", async () => {
  const page = await open(writeKernelTrace(path.join(directory, 'kernels.gputrace')));
  const names = await column(page, 1);
  const shares = await column(page, 1 + (await page.locator('thead th').allTextContents()).indexOf('Share'));
  expect(names.slice(0, 2)).toEqual(['blur', 'step, 2 kernels']);
  expect(shares[names.indexOf('request')]).toBe('70%');
});

test('zones that overlap without nesting can both be reached', async () => {
  const page = await open(varied);
  for (const [name, text] of Object.entries({ first: 'first · 100 ns', second: 'second · 70 ns' })) {
    await page.fill('#search', name);
    await page.press('#search', 'Enter');
    expect(await page.textContent('#selection')).toContain(text);
  }
});

test('a zone that holds idle time shows its duration and its busy time, each under its name', async () => {
  const trace = writeTrace(path.join(directory, 'idle.gputrace'), (addProcess) => {
    const app = addProcess();
    const window = app.beginWindow('step', 0);
    app.submit({ start: 0, end: 1000 });
    app.submit({ start: 7000, end: 9000 });
    app.endWindow(window, 9000);
  });
  const page = await open(trace);
  await page.fill('#search', 'step');
  const described = [];
  // It has a span on the host too.
  for (let i = 0; i < 2; i++) {
    await page.press('#search', 'Enter');
    described.push(await page.textContent('#selection'));
  }
  expect(described).toContainEqual(expect.stringContaining('duration 9.00 µs, busy 3.00 µs'));
  const headings = await page.locator('thead th').allTextContents();
  expect(await column(page, 1 + headings.indexOf('Max busy'))).toContain('3.00 µs');
});

test('hovering describes a zone or a counter, and nothing in a gap', async () => {
  const page = await open(simple);
  expect(await page.title()).toBe('node app.js');
  await point(page, 0.1, DISPATCH_Y);
  expect(await page.textContent('#tooltip')).toBe(
    'left\n250 µs, dispatch, 8x4x1 workgroups\nat 0.000 ms on main',
  );
  await point(page, 0.75, PLOT_Y);
  expect(await page.textContent('#tooltip')).toBe('power\n250 W');
  await point(page, 0.4, DISPATCH_Y);
  expect(await page.isHidden('#tooltip')).toBe(true);
});

test('the wheel zooms about the pointer, a drag pans, and a click selects', async () => {
  const page = await open(simple);
  const whole = await view(page);
  await point(page, 0.75, DISPATCH_Y);
  await page.mouse.wheel(0, -600);
  await page.waitForFunction((ns) => document.getElementById('timeline').dataset.lengthNs < ns, whole.length);
  const near = await view(page);
  expect((near.from + 0.75 * near.length) / (whole.from + 0.75 * whole.length)).toBeCloseTo(1, 2);

  await page.mouse.down();
  await point(page, 0.25, DISPATCH_Y);
  await page.mouse.up();
  expect(((await view(page)).from - near.from) / near.length).toBeCloseTo(0.5, 2);
  expect(await page.textContent('#selection')).toBe('');

  await page.mouse.down();
  await page.mouse.up();
  expect(await page.textContent('#selection')).toMatch(/^right · 500 µs/);
  await page.click('#zoom-all');
  expect(await view(page)).toEqual(whole);
});

test('the keyboard alone selects, zooms, pans, searches and sorts', async () => {
  const page = await open(simple);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const whole = await view(page);
  await press('Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowDown', 'ArrowLeft', 'Enter');
  expect(await page.textContent('#selection')).toMatch(/^left · 250 µs/);
  const fitted = await view(page);
  expect(fitted.length).toBe(300_000);
  await press('d');
  expect((await view(page)).from).toBeGreaterThan(fitted.from);
  await press('0');
  expect(await view(page)).toEqual(whole);

  await press('Tab', 'Enter');
  expect(await column(page, 1)).toEqual(['left', 'right', 'submit']);
  await press('/', 'R', 'i', 'Enter');
  expect(await column(page, 1)).toEqual(['right']);
  expect(await page.textContent('#selection')).toMatch(/^right/);
});

test('a search dims the zones that do not match', async () => {
  const page = await open(simple);
  const [left, gap, right] = [
    await pixel(page, 0.2, DISPATCH_Y),
    await pixel(page, 0.44, DISPATCH_Y),
    await pixel(page, 0.9, DISPATCH_Y),
  ];
  expect(new Set([left, gap, right].map(String)).size).toBe(3);
  await page.fill('#search', 'right');
  expect(await pixel(page, 0.2, DISPATCH_Y)).not.toEqual(left);
  expect(await pixel(page, 0.9, DISPATCH_Y)).toEqual(right);
  expect(await page.textContent('#matches')).toMatch(/^1 found/);
});

test("the table sorts both ways, and a row shows its kernel's distribution", async () => {
  const page = await open(long);
  expect((await column(page, 1)).slice(0, 3)).toEqual(['matmul', 'softmax', 'rms_norm']);
  await page.click('th >> text=Median');
  expect((await column(page, 1)).at(-1)).toBe('silu');
  await page.click('th >> text=Median');
  expect((await column(page, 1))[0]).toBe('silu');

  await page.click('tbody >> text=rope');
  expect(await page.textContent('#distribution h3')).toBe('rope');
  const bars = await page.$$eval('.histogram div', (bars) => bars.map(({ title }) => parseInt(title)));
  expect(bars.reduce((sum, zones) => sum + zones)).toBe(280);
});

/** The contrast ratio of two [r, g, b], as WCAG defines it. */
function contrast(...colors) {
  const linear = (byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
  const [a, b] = colors.map(
    ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05,
  );
  return Math.max(a / b, b / a);
}

test('text is readable in light and dark, also when the theme changes', async () => {
  const page = await open(simple);
  const grounds = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const [ground, zone] = [await pixel(page, 0.44, DISPATCH_Y), await pixel(page, 0.9, DISPATCH_Y)];
    const [text, muted] = await page.$$eval('h1, #facts', (elements) =>
      elements.map((element) => getComputedStyle(element).color.match(/\d+/g)),
    );
    for (const pair of [
      [text, ground],
      [muted, ground],
      [text, zone],
    ])
      expect(contrast(...pair)).toBeGreaterThan(4.5);
    grounds.push(ground);
  }
  expect(contrast(...grounds)).toBeGreaterThan(10);
});

test('past its limit the report says what it merged, and still counts every zone', async () => {
  const page = await open(long, { maxSpans: 500 });
  expect(await page.textContent('#warnings')).toMatch(
    /[\d,]+ of them are merged into \d+ blocks, each shorter than/,
  );
  expect((await column(page, 3)).reduce((sum, count) => sum + Number(count), 0)).toBe(2000);
});

test('a trace without zones gives a page that says so', async () => {
  const page = await open(writeTrace(path.join(directory, 'empty.gputrace'), (addProcess) => addProcess()));
  await page.press('#timeline', 'ArrowDown');
  expect(await page.textContent('#facts')).toMatch(/^0 zones/);
});
