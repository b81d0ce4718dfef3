// NVTX's ranges, from the real NVTX.
const path = require('node:path');
const { countsOf, traceProgram } = require('../support/cuda/run');
const { standInFolder } = require('./folders');
const { standIn } = require('./support');

/**
 * Each step is the name of a function of stand-in/ranges.cc with its text, or the time of a kernel in ms. A list of steps
 * is taken by a new thread. `end` takes the text of the range.
 */
async function takeSteps({ require, inWorker }, { library, steps, started = {}, source }) {
  const nvtx = require('koffi').load(library);
  const results = [];
  let cuda;
  for (const step of steps) {
    const [name, text] = `${step}`.split(':');
    if (Array.isArray(step)) await inWorker(source, { library, steps: step, started, source }).result;
    else if (typeof step === 'number') (cuda ??= require('./cuda/driver').openCuda()).spin(1e6 * step - 1500);
    else if (name === 'start') started[text] = nvtx.func('uint64 start(str)')(text);
    else if (name === 'end') nvtx.func('void end(uint64)')(started[text]);
    else results.push(nvtx.func(`int ${name}(str)`)(text ?? ''));
  }
  cuda?.synchronize();
  return results;
}

async function trace(steps, { major = 13, flags } = {}) {
  const library = path.join(standInFolder(major), 'libranges.so');
  const args = { library, steps, source: String(takeSteps) };
  const run = await traceProgram(takeSteps, { env: standIn(major), args, flags });
  const ofKind = (wanted) => run.zones.filter(({ kind }) => kind === wanted);
  return {
    ...run,
    labels: ofKind('label').map(({ name, busyNs }) => `${name} ${busyNs / 1e6}`),
    enclosing: ofKind('dispatch').map(({ enclosing }) => enclosing),
  };
}

test.each([12, 13])('with CUDA %i, a range is a label around the work launched in it', async (major) => {
  const steps = [
    'push:outer',
    1,
    'push:inner',
    2,
    3,
    'pop',
    'push:empty',
    'pop',
    'push:inner',
    4,
    'pop',
    'pop',
    5,
  ];
  const run = await trace(steps, { major });
  expect(run.labels).toEqual(['inner 5', 'inner 4', 'outer 10']);
  expect(run.enclosing).toEqual(['outer', 'inner', 'inner', 'inner', undefined]);
  // That is what NVTX returns without a tool.
  expect(new Set(run.value)).toEqual(new Set([-2]));
});

test('wide text, registered strings and ranges that end by their id are labels too', async () => {
  const run = await trace([
    'pushWide',
    1,
    'pop',
    'pushInDomain:<b>,"x"',
    2,
    'popInDomain',
    'start:load',
    3,
    'end:load',
    4,
  ]);
  expect(run.labels).toEqual(['breit ä世 1', '<b>,"x" 2', 'load 3']);
});

test('a pop ends the range of its own domain, and one too many ends nothing', async () => {
  const run = await trace([
    'pop',
    'push:program',
    'pushInDomain:library',
    1,
    'pop',
    2,
    'pop',
    3,
    'popInDomain',
    4,
  ]);
  expect(run.enclosing).toEqual(['library', 'library', 'library', undefined]);
  expect(run.labels).toEqual(['program 1', 'library 6']);
  expect(run.named('library')[0]).toMatchObject({ depth: 0 });
});

test('a started range covers every thread, and any thread may end it', async () => {
  const run = await trace([1, 'start:backward', [2, 'push:own', 3, 'pop'], ['end:backward', 4], 5]);
  expect(run.labels).toEqual(['own 3', 'backward 5']);
  expect(run.enclosing).toEqual([undefined, 'backward', 'own', undefined, undefined]);
});

test("a thread's work is named after its own range, although another thread started one later", async () => {
  const run = await trace(['start:mine', ['start:theirs'], 1, 'end:mine', 2]);
  expect(run.enclosing).toEqual(['mine', 'theirs']);
  expect(run.labels.sort()).toEqual(['mine 1', 'theirs 3']);
});

test("a pushed range is one label of its own thread's work, although another thread shares its stream", async () => {
  const run = await trace(['push:outer', 'push:inner', 1, [2], 3, ['push:other', 4], 'pop', 'pop', 5]);
  expect(run.labels.sort()).toEqual(['inner 4', 'other 4', 'outer 4']);
  expect(run.enclosing).toEqual(['inner', undefined, 'inner', 'other', undefined]);
  expect(run.named('inner')[0].parentId).toBe(run.named('outer')[0].id);
});

test('ranges that overlap without nesting are one label each', async () => {
  const run = await trace(['start:a', 1, 'start:b', 2, 'end:a', 4, 'end:b', 8]);
  expect(run.labels).toEqual(['a 3', 'b 6']);
});

test('a range that is never popped ends with the process', async () => {
  expect((await trace(['push:all', 1, 2])).labels).toEqual(['all 3']);
});

test('ranges past the 256th get a warning and no label, and their pops end no other', async () => {
  const run = await trace([
    'push:outer',
    ...Array(300).fill('push:deep'),
    1,
    ...Array(300).fill('pop'),
    2,
    'pop',
  ]);
  expect(countsOf(run.zones)).toMatchObject({ 'label deep': 255, 'label outer': 1 });
  expect(run.enclosing).toEqual(['deep', 'outer']);
  expect(run.warnings).toEqual([expect.stringMatching(/^More than 256 NVTX ranges/)]);
});

test('the detail "submit" has neither labels nor kernels', async () => {
  const run = await trace(['push:all', 1, 2, 'pop'], { flags: ['--detail=submit'] });
  expect(countsOf(run.zones)).toEqual({ 'submit submit': 2 });
});
