// Every kind of frame and Worker is traced from before its first script, and the page notices nothing.
const { tracePage } = require('../support/pages/run');
const { PAGES, useSite, workingPage } = require('../support/pages/site');

const POLICY =
  "default-src 'none'; script-src 'self' blob:; frame-src *; worker-src 'self' blob:; connect-src 'self'";
const strict = (text) => (_, response) => response.setHeader('content-security-policy', POLICY).end(text);
/** The first thing that it does is to request an adapter. */
const working = (name) => `work('${name}').then(() => fetch('/finished'))`;

const KINDS = ['top', 'frame', 'srcdoc', 'blank', 'other site', 'popup'];
const WORKERS = ['classic', 'module', 'blob', 'nested', 'shared', 'service', 'of another site'];

const MAIN = `
  const add = (parts) => document.body.appendChild(Object.assign(document.createElement('iframe'), parts));
  const scripts = (name) => '<script src="/work.js"></' + 'script><script src="/run.js?' + name + '"></' + 'script>';
  addEventListener('securitypolicyviolation', ({ blockedURI }) => fetch('/violation?' + blockedURI));
  add({ src: '/frame?frame' });
  add({ srcdoc: scripts('srcdoc') });
  add({}).contentDocument.write(scripts('blank'));
  add({ src: '//localhost:' + location.port + '/frame?other site' });
  open('/frame?popup');
  new Worker('/worker.js?classic');
  new Worker('/module.js', { type: 'module' });
  new Worker(URL.createObjectURL(new Blob(['importScripts("' + location.origin + '/work.js"); work("blob").then(() => fetch("' + location.origin + '/finished"))'], { type: 'text/javascript' })));
  new Worker('/parent.js');
  new SharedWorker('/worker.js?shared');
  navigator.serviceWorker.register('/worker.js?service');
  try { eval('1'); fetch('/evaluated'); } catch {}
  ${working('top')};
  fetch('/all').then(() => (document.title = 'done'));`;

const nameIn = ({ url }) => decodeURIComponent(url.split('?')[1]);
const seen = { finished: 0, violations: [], evaluated: false, onAll: undefined };
const urlOf = useSite(PAGES, {
  'index.html': strict(
    '<!doctype html><body><script src="/work.js"></script><script src="/main.js"></script>',
  ),
  'main.js': MAIN,
  frame: (request, response) =>
    strict(`<script src="/work.js"></script><script src="/run.js?${nameIn(request)}"></script>`)(
      request,
      response,
    ),
  'run.js': (request, response) =>
    response.end(
      `${working(nameIn(request))}; ${nameIn(request) === 'other site' ? 'new Worker("/worker.js?of another site")' : ''}`,
    ),
  'worker.js': (request, response) =>
    strict(
      `importScripts('/work.js'); const working = ${working(nameIn(request))}; oninstall = (event) => event.waitUntil(working)`,
    )(request, response),
  'module.js': strict(`import '/work.js'; ${working('module')}`),
  'parent.js': strict("new Worker('/worker.js?nested')"),
  finished: (_, response) => (
    response.end(),
    ++seen.finished === KINDS.length + WORKERS.length && seen.onAll()
  ),
  all: (_, response) => (seen.onAll = () => response.end()),
  violation: (request, response) => (seen.violations.push(nameIn(request)), response.end()),
  evaluated: (_, response) => ((seen.evaluated = true), response.end()),
  globals: workingPage(`
    const names = Object.keys(globalThis).concat(Object.getOwnPropertyNames(globalThis)).filter((name) => /tracer/i.test(name));
    const { device } = await work('plain');
    let refusal;
    try { requestAnimationFrame(1); } catch (error) { refusal = error.name; }
    await new Promise((done) => { cancelAnimationFrame(requestAnimationFrame(() => names.push('cancelled'))); requestAnimationFrame(done); });
    await work(JSON.stringify([names, device.features.has('timestamp-query'), refusal, requestAnimationFrame.name, requestAnimationFrame.length]))`),
  fakes: workingPage(`
    const submit = await work('real');
    for (const name of ['setTimeout', 'queueMicrotask', 'btoa']) globalThis[name] = () => {};
    JSON.stringify = performance.now = () => 0;
    for (let i = 0; i < 99; i++) await (submit(), submit.device.queue.onSubmittedWorkDone())`),
});

test('every kind of frame and Worker is traced, under a strict policy that still holds', async () => {
  const run = await tracePage(urlOf(), {
    flags: ['--browser-arg=--disable-popup-blocking', '--duration=100'],
  });
  const { kernels, complete, warnings } = await run.read();
  expect(kernels.sort()).toEqual([...KINDS, ...WORKERS].sort());
  expect([complete, warnings, run.status]).toEqual([true, [], 0]);
  expect(seen).toMatchObject({ violations: ['eval'], evaluated: false });
});

test('the page sees no global of ours, no feature that it did not ask for, and its own animation frames', async () => {
  const { kernels } = await (await tracePage(urlOf('globals'))).read();
  expect(JSON.parse(kernels[1])).toEqual([[], false, 'TypeError', 'requestAnimationFrame', 1]);
});

test('a page that fakes its timers and its clock is traced all the same', async () => {
  const { dispatches, warnings } = await (
    await tracePage(urlOf('fakes'), { flags: ['--overhead=off'] })
  ).read();
  expect([dispatches.length, warnings]).toEqual([100, []]);
});
