// Which runs of onnxruntime-web get names, with a stand-in for its module.
const { currentLayer } = require('../../dist/libraries/current-layer');
const { labelRuns } = require('../../dist/libraries/onnxruntime-web/profiled-runs');

const PROFILE = ['{"cat" : "Api","name" :"first&Add&Add"},', '{"cat" : "Api","name" :"second&Mul&Mul"}'];

/** Each of `runs` is the names of its kernels. Gives the labels of each, and the reasons for which some have none. */
async function labelsOf(profile, ...runs) {
  const [profiles, reasons] = [{ isCaught: true }, []];
  function run(_, kernels, labels) {
    for (const kernel of kernels)
      currentLayer.lateNames.dispatches.push({ kernel, label: (text) => labels.push(text) });
    return 0;
  }
  const module = {
    _OrtCreateSessionOptions: () => 1,
    _OrtCreateSession: () => 2,
    _OrtRun: run,
    _OrtRunWithBinding: run,
    _OrtEndProfiling: () => profiles.lines.push(...profile),
    _OrtFree() {},
  };
  labelRuns(module, profiles, ({ message }) => reasons.push(message));
  const session = await module._OrtCreateSession(0, 0, module._OrtCreateSessionOptions(0, 0, 0, 0, false));
  const labels = runs.map(() => []);
  for (const [index, kernels] of runs.entries()) await module._OrtRun(session, kernels, labels[index]);
  return { labels, reasons };
}

test('a run with other kernels than the first gets no names', async () => {
  expect(await labelsOf(PROFILE, ['Add', 'Mul'], ['Add'], ['Mul', 'Add'], ['Add', 'Mul'])).toEqual({
    labels: [['first', 'second'], [], [], ['first', 'second']],
    reasons: Array(2).fill(expect.stringContaining('other kernels')),
  });
});

test('of a graph with branches, only the first run gets names', async () => {
  const profile = ['{"cat" : "Node","args" : {"op_name" : "If"}},', ...PROFILE];
  expect(await labelsOf(profile, ['Add', 'Mul'], ['Add', 'Mul'])).toEqual({
    labels: [['first', 'second'], []],
    reasons: [expect.stringContaining('branches')],
  });
});
