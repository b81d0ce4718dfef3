// Starts the programs of page.mjs, as suite.js starts those of program.mjs.
const { EventEmitter, once } = require('node:events');
const fs = require('node:fs');
const { text } = require('node:stream/consumers');
const { chromium } = require('playwright-core');
const { killBrowserOf, startPage } = require('../pages/run');
const { useSite } = require('../pages/site');
const { root } = require('../process');
const { launchOptions } = require('../webgpu-queries/page');

const PAGE = 'test/support/promises/page.html';

/** `api` is the one that the pages use: 'webgpu' or 'webgl'. */
function usePages(api) {
  const programs = [];
  const route = (action) => async (request, response) => {
    programs[new URL(request.url, 'http://site').searchParams.get('id')].emit(action, await text(request));
    response.end();
  };
  const urlOf = useSite(root, {
    [PAGE]: '<!doctype html><script type="module" src="page.mjs"></script>',
    'node_modules/gpu-tracer/dist/web.mjs': fs.readFileSync(`${root}/dist/web.mjs`),
    'done.html': '<!doctype html><title>done</title>',
    ...Object.fromEntries(['print', 'ready', 'kill'].map((action) => [action, route(action)])),
  });

  function newProgram(words) {
    const program = Object.assign(new EventEmitter(), { stdout: '' });
    program.on('print', (line) => (program.stdout += line));
    const query = new URLSearchParams([
      ['id', programs.push(program) - 1],
      ['api', api],
      ...words.map((word) => ['word', word]),
    ]);
    return Object.assign(program, { url: urlOf(`${PAGE}?${query}#${words.at(-1)}`) });
  }

  return {
    exits: ['returning', 'navigating', 'going to another site'],
    workerEndings: ['returning', 'close()', 'throwing', 'terminated'],
    start(words, options) {
      const program = newProgram(words);
      const started = startPage(program.url, options);
      program.on('kill', () => killBrowserOf(started.child));
      const ready = once(program, 'ready');
      const done = started.done.then((ended) => ({ ...ended, stdout: program.stdout }));
      return { ...started, done, waitFor: () => ready };
    },
    async alone(...words) {
      const program = newProgram(words);
      const browser = await chromium.launch(launchOptions());
      try {
        const page = await browser.newPage();
        await page.goto(program.url);
        await page.waitForFunction('document.title === "done"', undefined, { timeout: 120_000 });
        return { status: 0, stdout: program.stdout };
      } finally {
        await browser.close();
      }
    },
  };
}

module.exports = { usePages };
