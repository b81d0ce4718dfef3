// The HTML report as a whole: what it says of its traces, awkward texts and files, and its colours.
/* global document, getComputedStyle, location */
const fs = require('node:fs');
const path = require('node:path');
const { printable } = require('../../../dist/util/text');
const { writeAwkwardKernelTrace } = require('../../support/outputs/kernels');
const { writeReport } = require('../../support/outputs/report');
const { writeTrace } = require('../../support/outputs/trace-writer');
const { AWKWARD_NAMES } = require('../../support/outputs/traces');
const { temporaryDirectory } = require('../../support/process');
const { useReportPage, writeFramesTrace, Y } = require('./support');

/** The other tests have each browser in the other theme, and at the other width. */
const SETUPS = [
  { browser: 'chrome', theme: 'dark', width: 800 },
  { browser: 'firefox', theme: 'light', width: 1280 },
];

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const frames = writeFramesTrace(file('frames'));
const awkward = writeAwkwardKernelTrace(file('awkward'));

/** The contrast ratio of two [r, g, b], as WCAG defines it. */
function contrast(...colors) {
  const linear = (byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
  const [a, b] = colors.map(
    ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05,
  );
  return Math.max(a / b, b / a);
}

describe.each(SETUPS)('$browser, $theme, $width px', (setup) => {
  const report = useReportPage(setup);
  const overflows = () =>
    report.page.$eval('html', ({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);

  test('names stay text, also in the address, and make the page no wider', async () => {
    await report.open(awkward);
    expect(await report.names()).toEqual(
      expect.arrayContaining(AWKWARD_NAMES.map((name) => printable(name, 300))),
    );
    await report.click('tr.row button', 'long');
    expect(await overflows()).toBe(false);
    await report.search('"><img');
    await report.page.waitForFunction(() => location.hash.includes('search=%22%3E%3Cimg'));

    await report.open(awkward, { fragment: `#${new URLSearchParams({ search: AWKWARD_NAMES[1] })}` });
    await report.press('n');
    expect(await report.text('#selection .name')).toBe(AWKWARD_NAMES[1]);
    for (const tab of ['Flame graph', 'Findings', 'Table']) {
      await report.click('#tabs button', tab);
      expect([await report.texts('img'), await overflows()]).toEqual([[], false]);
    }
    expect(await report.page.title()).toBe('node app.js');
  });

  test('a table with estimates and net times fits the window, and leaves its names room', async () => {
    const trace = writeTrace(file('estimates'), (addProcess) => {
      const app = addProcess({ timestampCost: 100 });
      for (let i = 0; i < 4000; i++) {
        const times = i % 4 === 0 && { start: i * 1e6, end: i * 1e6 + 5e5 };
        const barrier = { name: 'barriers', kind: 'barrier', ...times, zones: [{ name: 'blur', ...times }] };
        const zones = [{ name: 'layer', kind: 'label', ...times, zones: [barrier] }];
        app.submit({ start: i * 1e6, end: i * 1e6 + 6e5, chance: 250_000, zones });
      }
    });
    await report.open(trace);
    expect(await report.texts('#table thead th')).toEqual(expect.arrayContaining(['Net, est.', 'GPU time']));
    expect(await overflows()).toBe(false);
    expect(await report.page.$eval('tr.row .name', ({ clientWidth }) => clientWidth)).toBeGreaterThan(
      setup.width / 6,
    );
  });

  test.each([
    '#by=__proto__&row=1e9&span=99999&gap=50_1_2&frame=7_1&node=999&flame=9&view=9_1&track=99&counter=9&slice=5_9&top=99999&height=-1&sort=x&tab=y&highlight=1&%',
    '#frame=0_99&row=0&highlight=1&bar=500&view=-9000000000000000_9000000000000000',
  ])('an address that does not fit the report is harmless: %s', async (fragment) => {
    await report.open(frames, { fragment });
    expect(await report.names()).toEqual(['blur', 'sharpen', 'layer', 'submit']);
  });

  test('a report of two traces has both commands, and says whose each track is', async () => {
    await report.open([frames, writeFramesTrace(file('other'), { command: 'node other.js' })]);
    expect(await report.texts('h1')).toEqual(['Trace 1: node app.js', 'Trace 2: node other.js']);
    await report.search('sharpen');
    const owners = [];
    for (let i = 0; i < 2; i++) {
      await report.press('Enter');
      owners.push((await report.text('#selection .details')).split(' on ')[1]);
    }
    expect(owners).toEqual([
      'main of node app.js (trace 1, pid 100)',
      'main of node other.js (trace 2, pid 100)',
    ]);
  });

  test('once its heading has scrolled away, the corner tells two traces of one long command apart', async () => {
    const command = `node ${'folder/'.repeat(20)}app.js`;
    const traces = ['first', 'second'].map((name, index) =>
      writeTrace(file(name), (addProcess) => {
        const app = addProcess({ command, originNs: 10n ** 9n, wallNs: 10n ** 9n + BigInt(index) });
        for (let i = 0; i < 20; i++) app.submit({ queue: `queue ${i}`, start: 0, end: 1e6 });
      }),
    );
    await report.open(traces);
    const corners = [];
    for (const top of [50, 100, 600]) {
      await report.scrollTracks(top);
      corners.push(
        await report.page.$eval('canvas', (canvas) =>
          canvas.getContext('2d').getImageData(0, 0, 120, 24).data.join(),
        ),
      );
    }
    expect([corners[0] === corners[1], corners[1] === corners[2]]).toEqual([true, false]);
  });

  test('a filter is stated, and moves neither the ruler nor the gaps', async () => {
    const trace = writeTrace(file('filtered'), (addProcess) => {
      const app = addProcess();
      ['load', 'blur', 'save'].forEach((name, i) => {
        const times = { start: 2e6 * i, end: 2e6 * i + 1e6 };
        app.submit({ ...times, zones: [{ name, ...times }] });
      });
    });
    await report.open(trace);
    const whole = await report.view();
    await report.open(trace, { filter: 'blur' });
    expect(await report.text('#notices')).toContain('--filter "blur"');
    expect(await report.view()).toEqual(whole);
    await report.drag(0.5, 38);
    expect(await report.selected()).toBe('');
    await report.drag(1.5, 38);
    expect(await report.selected()).toBe('1.00 ms | Gap');
    await report.click('tr.row button');
    expect(await report.text('#selection .details')).toContain('at 2.000 000 ms');
  });

  test('a trace without zones gives a page that says why', async () => {
    await report.open(writeTrace(file('empty'), (addProcess) => addProcess()));
    await report.press('ArrowRight', 'n', 'f');
    expect(await report.text('#facts')).toMatch(/^0 zones/);
    expect(await report.text('#warnings')).toContain('submit');
    for (const tab of ['Flame graph', 'Findings', 'Table']) {
      await report.click('#tabs button', tab);
      expect(await report.text('.empty')).toMatch(/^There (is|are) no /);
    }
  });

  async function expectReadable(theme) {
    const [ground, ...zones] = [
      await report.pixel(41, Y.work),
      await report.pixel(32, Y.work),
      await report.pixel(32, Y.label),
    ];
    const [text, ...others] = await report.page.$$eval('h1, #facts, #advice .link', (all) =>
      all.map((element) => getComputedStyle(element).color.match(/\d+/g)),
    );
    const pairs = [
      ...[text, ...others].map((color) => [color, ground]),
      ...zones.map((zone) => [text, zone]),
    ];
    expect(Math.min(...pairs.map((pair) => contrast(...pair)))).toBeGreaterThan(4.5);
    expect(ground[0] < 128 ? 'dark' : 'light').toBe(theme);
  }

  test('text is readable, also after the theme has changed', async () => {
    await report.open(frames);
    await expectReadable(setup.theme);
    // Firefox takes its theme only at its start.
    if (setup.browser === 'firefox') return;
    await report.page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: 'light' }]);
    await report.painted();
    await expectReadable('light');
  });

  test.each(['<style>', 'H4sI', 'function main('])(
    'a file that is cut short after %s says so',
    async (text) => {
      const html = fs.readFileSync(await writeReport(frames), 'utf8');
      // A part of the style sheet does not have the hash of the whole.
      report.tolerated.push(/inline style/);
      fs.writeFileSync(file('cut.html'), html.slice(0, html.indexOf(text) + 100));
      await report.load(file('cut.html'));
      expect(await report.text('#status')).toContain('its file was cut short');
    },
  );

  test('a damaged file says so', async () => {
    const html = fs.readFileSync(await writeReport(frames), 'utf8');
    // Firefox also logs that the stream failed.
    report.tolerated.push(/ReadableStream|input data/);
    fs.writeFileSync(file('damaged.html'), html.replace(/H4sI.{40}/, 'H4sI'));
    await report.load(file('damaged.html'));
    await report.page.waitForFunction(
      () => !document.getElementById('status').textContent.startsWith('Loading'),
    );
    expect(await report.text('#status')).toMatch(/^This report cannot be shown/);
  });
});
