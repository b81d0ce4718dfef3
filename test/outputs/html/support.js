// Drives the HTML report in Chromium and in Firefox. It uses Puppeteer, because Playwright needs its own build of Firefox.
/* global document, getComputedStyle, history, innerHeight, location, requestAnimationFrame */
const { pathToFileURL } = require('node:url');
const puppeteer = require('puppeteer-core');
const { findBrowser, findChromium, OFFLINE_FLAGS } = require('../../support/outputs/browser');
const { HostTrace, ns } = require('../../support/outputs/host-trace');
const { writeReport } = require('../../support/outputs/report');
const { writeTrace } = require('../../support/outputs/trace-writer');

const TIMEOUT_MS = 150_000;

/** Each test of the page runs in both. */
const SETUPS = [
  { browser: 'chrome', theme: 'light', width: 1280 },
  { browser: 'firefox', theme: 'dark', width: 800 },
];

function launch({ browser, theme }) {
  const common = { browser, timeout: TIMEOUT_MS };
  if (browser === 'firefox') {
    const extraPrefsFirefox = {
      'network.dns.disabled': true,
      'network.proxy.type': 0,
      'layout.css.prefers-color-scheme.content-override': theme === 'dark' ? 0 : 1,
      'general.smoothScroll': false,
    };
    return puppeteer.launch({
      ...common,
      executablePath: findBrowser('firefox-esr', 'firefox'),
      extraPrefsFirefox,
    });
  }
  const args = [
    ...OFFLINE_FLAGS,
    '--no-proxy-server',
    '--disable-component-update',
    '--disable-quic',
    '--disable-smooth-scrolling',
  ];
  // Chromium does not start as root with its sandbox.
  if (process.getuid?.() === 0) args.push('--no-sandbox');
  return puppeteer.launch({ ...common, executablePath: findChromium(), args });
}

/** A report in a browser. Each action resolves once the page has been painted. */
class ReportPage {
  /** The page's errors, and anything but the report that it tried to load. */
  faults = [];
  /** Patterns of the faults that are expected from here on. */
  tolerated = [];
  url = '';

  async start({ browser, theme, width }) {
    this.browser = await launch({ browser, theme });
    const page = (this.page = await this.browser.newPage());
    page.setDefaultTimeout(TIMEOUT_MS);
    await page.setViewport({ width, height: 900 });
    if (browser === 'chrome')
      await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: theme }]);
    page.on('pageerror', (error) => this.faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && this.faults.push(message.text()));
    page.on('request', (request) => {
      // Firefox loads a font of its own from a data: address.
      if (!/^(about|data):/.test(request.url()) && !request.url().startsWith(this.url))
        this.faults.push(request.url());
    });
  }

  async load(file, fragment = '') {
    await this.page.goto('about:blank');
    this.url = `${pathToFileURL(file)}`;
    await this.page.goto(this.url + fragment);
  }

  /** The options are those of writeReport(), and a `fragment`. */
  async open(traces, { fragment, ...options } = {}) {
    await this.load(await writeReport(traces, options), fragment);
    await this.page.waitForSelector('[data-ready]');
    await this.painted();
  }

  painted() {
    return this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
  }

  /** The text of each element, with the spaces between groups of digits made plain. */
  texts(selector) {
    return this.page.$$eval(selector, (all) =>
      all.map(({ textContent }) => textContent.replaceAll('\u202f', ' ')),
    );
  }

  async text(selector) {
    return (await this.texts(selector)).join(' | ');
  }

  /** The cells of the table's rows, each by its column's heading. */
  rows() {
    return this.page.$eval('#table', ({ tHead, rows }) =>
      [...rows]
        .filter(({ className }) => className === 'row')
        .map(({ cells }) =>
          Object.fromEntries(
            [...cells].map((cell, i) => [tHead.rows[0].cells[i].textContent, cell.textContent]),
          ),
        ),
    );
  }

  names() {
    return this.texts('tr.row > th');
  }

  selected() {
    return this.text('#selection strong, #selection .name');
  }

  /** Clicks the first element whose text starts with `text`, or the one at a later `index`. */
  async click(selector, text = '', index = 0) {
    const { x, y } = await this.page.$$eval(
      selector,
      (all, text, index) => {
        const element = all.filter(({ textContent }) => textContent.startsWith(text))[index];
        element.scrollIntoView({ block: 'nearest' });
        const { left, top, width, height } = element.getBoundingClientRect();
        return { x: left + width / 2, y: top + height / 2 };
      },
      text,
      index,
    );
    await this.page.mouse.click(Math.round(x), Math.round(y));
    await this.painted();
  }

  /** A key may have a modifier, as in "Shift+Enter". */
  async press(...keys) {
    const { keyboard } = this.page;
    for (const each of keys) {
      const [, modifier, key] = /^(?:(\w+)\+)?(.+)$/.exec(each);
      if (modifier) await keyboard.down(modifier);
      await keyboard.press(key);
      if (modifier) await keyboard.up(modifier);
    }
    await this.painted();
  }

  /** Presses Tab until an element has the focus, as a reader without a pointer must. */
  async tabTo(selector, text = '') {
    const isThere = (selector, text) =>
      document.activeElement.matches(selector) && document.activeElement.textContent.startsWith(text);
    for (let presses = 0; !(await this.page.evaluate(isThere, selector, text)); presses++) {
      if (presses === 60) throw new Error(`Tab does not reach ${selector} ${text}.`);
      await this.page.keyboard.press('Tab');
    }
  }

  /** Replaces the text of the search. */
  async search(text) {
    await this.page.$eval('#search', (input) => (input.focus(), input.select()));
    await this.page.keyboard.type(text);
    await this.painted();
  }

  /** The range in view, in milliseconds. It is rounded to the nanosecond, as it is in the address. */
  async view() {
    await this.painted();
    return this.page.$eval('#timeline', ({ dataset }) => ({
      from: Math.round(dataset.fromNs) / 1e6,
      length: (Math.round(+dataset.fromNs + +dataset.lengthNs) - Math.round(dataset.fromNs)) / 1e6,
    }));
  }

  /** Where a time is on the canvas, and where the canvas is in the window. */
  #locate(ms) {
    return this.page.$eval(
      '#timeline',
      (box, ms) => {
        const { left, top, width } = box.firstElementChild.getBoundingClientRect();
        const gutter = width < 900 ? 124 : 168;
        return {
          left,
          top,
          x: gutter + ((1e6 * ms - box.dataset.fromNs) / box.dataset.lengthNs) * (width - gutter),
        };
      },
      ms,
    );
  }

  async point(ms, y) {
    const { left, top, x } = await this.#locate(ms);
    await this.page.mouse.move(Math.round(left + x), Math.round(top + y));
    await this.painted();
  }

  /** Without `toMs` it is a click. */
  async drag(ms, y, toMs = ms) {
    await this.point(ms, y);
    await this.page.mouse.down();
    if (toMs !== ms) await this.point(toMs, y);
    await this.page.mouse.up();
    await this.painted();
  }

  async pixel(ms, y) {
    await this.painted();
    const { x } = await this.#locate(ms);
    return this.page.$eval(
      'canvas',
      (canvas, x, y) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data],
      x,
      y,
    );
  }

  /** Whether all of an element is in the window, with nothing over it. */
  isInSight(selector) {
    return this.page.$eval(selector, (element) => {
      const { left, top, bottom } = element.getBoundingClientRect();
      return (
        top >= 0 && bottom <= innerHeight && element.contains(document.elementFromPoint(left + 2, top + 2))
      );
    });
  }

  /** Whether the canvas has, right of the titles and below the ruler, an upright edge of the selection's outline. */
  async showsOutline() {
    await this.painted();
    return this.page.$eval('canvas', (canvas) => {
      const [left, top, minHeight] = [canvas.width < 900 ? 124 : 168, 26, 17];
      const { data, width, height } = canvas
        .getContext('2d')
        .getImageData(left, top, canvas.width - left, canvas.height - top);
      const ink = getComputedStyle(canvas).color.match(/\d+/g);
      for (let x = 0; x < width; x++) {
        for (let y = 0, run = 0; y < height; y++) {
          run = ink.every((value, i) => Math.abs(data[4 * (y * width + x) + i] - value) < 8) ? run + 1 : 0;
          if (run === minHeight) return true;
        }
      }
      return false;
    });
  }

  async scrollTracks(top) {
    await this.page.$eval('#timeline', (box, top) => void (box.scrollTop = top), top);
    await this.painted();
  }

  async scrollToEnd() {
    await this.page.$eval('html', (html) => void (html.scrollTop = html.scrollHeight));
    await this.painted();
  }

  async back() {
    await this.page.evaluate(
      () =>
        new Promise(
          (done) => (globalThis.addEventListener('popstate', () => done(), { once: true }), history.back()),
        ),
    );
    await this.painted();
  }

  fragment() {
    return this.page.evaluate(() => location.hash);
  }
}

/** One browser for the tests of the calling block. Each test fails if its page had a fault. */
function useReportPage(setup) {
  const report = new ReportPage();
  beforeAll(() => report.start(setup));
  const isUnexpected = (fault) => !report.tolerated.some((pattern) => pattern.test(fault));
  afterEach(() => expect(report.faults.splice(0).filter(isUnexpected)).toEqual([]));
  afterAll(() => report.browser?.close());
  return report;
}

/** The heights on the canvas of the rows of writeFramesTrace(). */
const Y = {
  ruler: 14,
  frames: 38,
  submit: 62,
  label: 80,
  work: 98,
  idle: 122,
  calls: 146,
  memory: 180,
  script: 208,
};

/**
 * Four frames, which begin at 0, 10, 20 and 45 ms. A millisecond into each, a label holds a blur of 2, 2.5, 12 or 3 ms
 * and a sharpen of 1 ms. The thread then runs prepare(), except in frame 2, where it calls writeBuffer.
 */
function writeFramesTrace(file, options) {
  return writeTrace(file, (addProcess) => {
    const app = addProcess(options);
    const host = new HostTrace(app);
    app.counter('heap 0', 'B', 0, 1.5 * 2 ** 30, { budget: 2 ** 32 });
    const starts = [0, 10, 20, 45, 55];
    [2, 2.5, 12, 3].forEach((blurMs, i) => {
      const at = starts[i] + 1;
      const [start, middle, end] = [at, at + blurMs, at + blurMs + 1].map(ns);
      const zones = [
        { name: 'blur', start, end: middle, groups: [8, 4, 1] },
        { name: 'sharpen', start: middle, end },
      ];
      app.frame(ns(starts[i]));
      host.span('submit', at, at, { name: 'vkQueueSubmit' });
      app.submit({ start, end, zones: [{ name: 'layer', kind: 'label', start, end, zones }] });
      if (i === 1) host.span('upload', 14.5, 20, { name: 'writeBuffer' });
      else host.span('script', at + blurMs + 1, starts[i + 1] + 1, { stack: ['prepare /app/app.js:7'] });
    });
    app.frame(ns(55));
  });
}

module.exports = { SETUPS, Y, useReportPage, writeFramesTrace };
