// llama.cpp under `run --overhead 2` and under a plain `run`: what each costs, what each says that it costs, and whether
// they agree on the kernels' shares.
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { cli } = require('../../test/support/process');
const { largeModel, makeClient, missing, race, start } = require('../llama-client');
const { median } = require('../support');

const MODELS = {
  tiny: [],
  '1.6 GB': ['--embedding', '1024', '--feed-forward', '4096', '--heads', '16', '--layers', '24'],
  '6.5 GB': largeModel('8'),
};
/** Two processes differ by more than the target allows, so the median of several of each kind is taken. */
const COPIES = { tiny: 1, '1.6 GB': 5, '6.5 GB': 3 };
const TOP_KERNELS = 10;

function reportOn(trace) {
  const text = execFileSync(process.execPath, [cli, 'report', '--format=json', trace], {
    maxBuffer: 2 ** 28,
  });
  const { zones, cost } = JSON.parse(text);
  const shares = zones.filter(({ kind }) => kind === 'dispatch').map(({ name, share }) => [name, share]);
  return { shares, cost };
}

module.exports = async (scratch, model) => {
  if (missing) return { missing };
  const client = makeClient(scratch, MODELS[model]);
  const traceOf = (name) => path.join(scratch, `${name}.gputrace`);
  const run = (name, ...flags) =>
    start([cli, 'run', '-o', traceOf(name), ...flags, process.execPath, ...client]);
  const processes = { full: run('full') };
  const copies = Array.from({ length: COPIES[model] }, (_, i) => i);
  for (const i of copies) {
    // `run` sets this variable too.
    processes[`plain${i}`] = start(client, { GGML_VK_DEBUG_MARKERS: '1' });
    processes[`limited${i}`] = run(`limited${i}`, '--overhead', '2');
  }
  const trials = Object.entries(processes).map(([name, { turn }]) => [name, turn]);
  const rates = await race(Object.fromEntries(trials), 20);
  await Promise.all(Object.values(processes).map(({ end }) => end()));

  const [full, limited] = ['full', 'limited0'].map((name) => reportOn(traceOf(name)));
  const sampledShares = new Map(limited.shares);
  const errors = full.shares
    .slice(0, TOP_KERNELS)
    .map(([name, share]) => Math.abs(share - (sampledShares.get(name) ?? 0)));
  return {
    plain: median(copies.map((i) => rates[`plain${i}`])),
    full: { ...full, rate: rates.full },
    limited: { ...limited, rate: median(copies.map((i) => rates[`limited${i}`])) },
    shareError: Math.max(...errors),
    rates,
  };
};
