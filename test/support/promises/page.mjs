// The programs of suite.js in a page or its Worker. The query of its URL has the scenario and its arguments.
import { commonScenarios, times } from './scenarios.mjs';
import { openWebGl } from './webgl.mjs';
import { openWebGpu } from './webgpu.mjs';

const { location, document, Worker } = globalThis;
const query = new URLSearchParams(location.search);
const [scenario, ...args] = query.getAll('word');

const forever = new Promise(() => {});
const tell = (action, body) => fetch(`/${action}?id=${query.get('id')}`, { method: 'POST', body });
const printed = [];

const ENDINGS = {
  returning() {},
  navigating: () => (location.assign('/done.html'), forever),
  'going to another site': () => (location.assign(`//localhost:${location.port}/done.html`), forever),
  'close()': () => (globalThis.postMessage('done'), globalThis.close()),
  throwing() {
    throw new Error('The program fails.');
  },
  killed: () => (setTimeout(() => tell('kill'), 500), forever),
  terminated: () => (globalThis.postMessage('done'), forever),
};

const { doWork, scenarios } = commonScenarios({
  open: () => (query.get('api') === 'webgl' ? openWebGl() : openWebGpu(navigator.gpu)),
  startTracer: async (options) =>
    (await import('/node_modules/gpu-tracer/dist/web.mjs')).createGpuTracer(options),
  print: (value) => printed.push(tell('print', `${JSON.stringify(value)}\n`)),
  ENDINGS,
});

async function inWorkers(count, ending) {
  for (const url of times(count, () => `page.mjs?api=${query.get('api')}&word=ends&word=${ending}`)) {
    const worker = new Worker(url, { type: 'module' });
    await new Promise((done) => (worker.onmessage = done));
    if (ending === 'terminated') worker.terminate();
  }
}

const SCENARIOS = {
  ...scenarios,
  workers: (ending) => inWorkers(3, ending),
  twoProcesses: () => inWorkers(2, 'returning'),
  waitsForInput: () => doWork(7).then(() => (tell('ready'), forever)),
};

await SCENARIOS[scenario](...args).catch(globalThis.reportError);
await Promise.all(printed);
if (document) document.title = 'done';
else globalThis.postMessage('done');
