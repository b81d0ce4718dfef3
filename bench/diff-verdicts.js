// How often `diff` and `compare` are right about a whole program on this driver. docs/comparing.md gives the method.
//
//   node bench/diff-verdicts.js [--comparisons 100] [--rounds 1000] [--runs N] ['COMMAND CHANGE'...]
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { alignColumns } = require('../dist/outputs/table');

/** Each is a command, and the arguments of test/support/matmul.mjs that make "after" differ from "before". */
const CASES = ['diff', 'diff large=2', 'compare', 'compare work=1.03'];

const text = { type: 'string' };
const { values, positionals } = parseArgs({
  options: { comparisons: text, rounds: text, runs: text },
  allowPositionals: true,
});
const { comparisons = 100, rounds = 1000, runs } = values;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gpu-tracer-bench-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

const program = (change) => [
  process.execPath,
  require.resolve('../test/support/matmul.mjs'),
  `rounds=${rounds}`,
  ...change,
];

function cli(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [
    require.resolve('../dist/cli/main'),
    ...args,
  ]);
  if (status > 1) throw new Error(`${stderr}`);
  return stdout;
}

const METHODS = {
  diff(change) {
    const traces = [[], change].map((side, i) => {
      const file = path.join(folder, `${i}.gputrace`);
      cli('run', '-o', file, '--', ...program(side));
      return file;
    });
    return cli('diff', '--format=json', ...traces);
  },
  compare(change) {
    const lines = [[], change].map((side) => `"${program(side).join('" "')}"`);
    return cli('compare', '--format=json', ...(runs ? [`--runs=${runs}`] : []), ...lines);
  },
};

const VERDICTS = ['same', 'unclear', 'faster', 'slower'];

const table = [['command', 'change', ...VERDICTS, 'median ratio of the totals', 'mean runs']];
for (const each of positionals.length > 0 ? positionals : CASES) {
  const [method, ...change] = each.split(' ');
  const diffs = Array.from({ length: comparisons }, () => JSON.parse(METHODS[method](change)));
  const ratios = diffs.map(({ total }) => total.ratio).sort((a, b) => a - b);
  table.push([
    method,
    change.join(' ') || 'none',
    ...VERDICTS.map((verdict) => `${diffs.filter((diff) => diff.verdict === verdict).length}`),
    ratios[ratios.length >> 1].toFixed(3),
    (diffs.reduce((sum, { sides }) => sum + sides.after.totalsNs.length, 0) / comparisons).toFixed(1),
  ]);
}
console.log(alignColumns(table, 2).join('\n'));
