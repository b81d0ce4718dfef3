// What `gpu-tracer run URL` costs a page by default: its frame rate, against the same page in the same browser with the
// same flags and nothing of the tracer's. Both are open at once, and take turns of a second to draw.
//
//   node bench/pages.js [--rounds N] [--case NAME] [--browser PATH] [--browser-arg=FLAG]... [-- FLAGS OF RUN]
//
// A fast GPU reaches the display's rate either way. --browser-arg=--disable-frame-rate-limit lifts that limit.
const { execFile } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');
const { json } = require('node:stream/consumers');
const { parseArgs, promisify } = require('node:util');
const { startBrowser } = require('../dist/browser/start');

const CASES = {
  draws: { title: '2,000 draws in one submit', query: 'scene=webgpu&submits=1&draws=2000' },
  submits: { title: '100 submits of 2 draws', query: 'scene=webgpu&submits=100&draws=2' },
  webgl: { title: 'WebGL, 2,000 draws in one pass', query: 'scene=webgl&passes=1&draws=2000' },
  'webgl-passes': { title: 'WebGL, 100 passes of 2 draws', query: 'scene=webgl&passes=100&draws=2' },
};
const TARGET = 0.9;
const [WARM_UP_MS, TURN_MS, TIMEOUT_MS] = [3000, 1000, 120_000];
const CLI = path.join(__dirname, '../dist/cli/main.js');
const PAGE =
  '<!doctype html><link rel="icon" href="data:,"><canvas width="256" height="256"></canvas>' +
  '<script type="module" src="page.mjs"></script>';

const { values: options, positionals: runFlags } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '15' },
    case: { type: 'string', multiple: true, default: Object.keys(CASES) },
    browser: { type: 'string' },
    'browser-arg': { type: 'string', multiple: true, default: [] },
  },
});

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];
const median = (values) => quantile(values, 0.5);
const cli = (...args) => promisify(execFile)(process.execPath, [CLI, ...args], { maxBuffer: 2 ** 28 });

/** It emits the path of each page that asks for its turn, with its latest figures and the response. */
const server = http.createServer(async (request, response) => {
  if (request.method === 'POST') server.emit(request.url, await json(request), response);
  else if (/^\/\w+\.mjs$/.test(request.url))
    response
      .setHeader('content-type', 'text/javascript')
      .end(fs.readFileSync(path.join(__dirname, 'pages', request.url)));
  else response.setHeader('content-type', 'text/html').end(PAGE);
});

/** Resolves, once the page has loaded, to a function that has it draw for a time and gives its figures. */
async function turnsOf(name) {
  const asks = () => once(server, `/${name}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  let [figures, response] = await asks();
  return async (ms) => {
    response.end(String(ms));
    if (ms > 0) [figures, response] = await asks();
    return figures;
  };
}

/** Resolves, when the run is over, to what its trace says. */
async function trace(url, file) {
  const { stderr } = await cli(
    ...['run', '--headless', '--until=document.title === "done"', `--output=${file}`],
    ...(options.browser ? [`--browser=${options.browser}`] : []),
    ...options['browser-arg'].map((flag) => `--browser-arg=${flag}`),
    ...runFlags,
    url,
  );
  const { zones } = JSON.parse((await cli('report', '--format=json', '--all', file)).stdout);
  const draws = zones.filter(({ kind }) => kind === 'draw');
  const sum = (of) => draws.reduce((total, row) => total + of(row), 0);
  return {
    timed: sum(({ timed, count }) => timed ?? count) / (sum(({ count }) => count) || 1),
    stated: /Tracing took [^%]*?([\d.]+%)/.exec(stderr)?.[1],
  };
}

async function measure({ title, query }, file) {
  const urlOf = (name) => `http://127.0.0.1:${server.address().port}/${name}?${query}`;
  const loaded = Promise.all(['plain', 'traced'].map(turnsOf));
  const browser = await startBrowser({
    browser: options.browser,
    browserArg: options['browser-arg'],
    headless: true,
  });
  await browser.connection.browser.send('Target.createTarget', { url: urlOf('plain') });
  const rounds = [];
  async function takeTurns() {
    const [plain, traced] = await loaded;
    // A run times everything at first, and compilers need their time too.
    for (const draw of [plain, traced]) await draw(WARM_UP_MS);
    while (rounds.length < Number(options.rounds)) rounds.push([await plain(TURN_MS), await traced(TURN_MS)]);
    await traced(0);
  }
  const [{ timed, stated }] = await Promise.all([trace(urlOf('traced'), file), takeTurns()]);
  await browser.close();

  const ratios = rounds.map(([plain, traced]) => traced.rate / plain.rate);
  const both = (figure) =>
    [0, 1].map((side) => median(rounds.map((round) => round[side][figure])).toFixed(2));
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => quantile(ratios, share).toFixed(2));
  console.log(`${title}, on ${rounds[0][0].adapter}
  keeps ${middle} of its frame rate (middle half of the turns ${low} to ${high}; target ${TARGET})
  frames a second, untraced and traced: ${both('rate').join(', ')}
  ms of script that encode a frame: ${both('scriptMs').join(', ')}
  draws timed: ${(100 * timed).toFixed(1)}%; stated cost: ${stated}`);
}

async function main() {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-bench-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  for (const name of options.case) await measure(CASES[name], path.join(folder, `${name}.gputrace`));
  server.close();
}

void main();
