// What tracing costs a PyTorch model, beside what torch.profiler costs it. Each variant is a process, and they take turns.
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { cli } = require('../../test/support/process');
const { interleave } = require('../support');
const { startTurns } = require('../turns');

const MODEL = [require.resolve('../../test/support/cuda/model.py'), 'turns'];
const SECONDS = 8;

module.exports = async (scratch) => {
  if (spawnSync('python3', ['-c', 'import torch; assert torch.cuda.is_available()']).status !== 0)
    return { missing: 'PyTorch with CUDA, in python3' };
  const trace = path.join(scratch, 'cuda.gputrace');
  const variants = Object.entries({
    plainNs: startTurns('python3', MODEL),
    tracedNs: startTurns(process.execPath, [cli, 'run', '-o', trace, '--', 'python3', ...MODEL]),
    profilerNs: startTurns('python3', [...MODEL, 'CPU,CUDA']),
    cudaOnlyNs: startTurns('python3', [...MODEL, 'CUDA']),
  });
  const figures = {};
  for (const mode of ['eager', 'graph']) {
    const trials = Object.fromEntries(variants.map(([name, { turn }]) => [name, () => turn(mode)]));
    for (const trial of Object.values(trials)) await trial();
    figures[mode] = await interleave(trials, SECONDS);
  }
  await Promise.all(variants.map(([, { end }]) => end()));
  return figures;
};
