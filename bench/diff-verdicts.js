// How often `diff` and `compare` are right about a whole program on this driver. docs/guides/comparing.md gives the method.
//
//   node bench/diff-verdicts.js [--comparisons 100] [--rounds 1000] [--runs N] [--saved FOLDER] ['COMMAND CHANGE'...]
//
// With --saved, the program does not run. The traces come from `gpu-tracer compare --save FOLDER` on the program without
// and with the change, so that a few minutes on a GPU serve many comparisons.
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
  options: { comparisons: text, rounds: text, runs: text, saved: text },
  allowPositionals: true,
});
const { comparisons = 100, rounds = 1000, runs, saved } = values;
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

/**
 * The two command lines of a comparison. From saved traces, each run of a line takes the next of its side, and each
 * comparison starts at its own place among them. Without a change, the sides take the traces of "before" alternately.
 */
function commandLines(change, comparison) {
  if (!saved) return [[], change].map((side) => `"${program(side).join('" "')}"`);
  const count = fs.readdirSync(saved).filter((name) => name.startsWith('after-')).length - 1;
  const first = Math.floor((comparison * count) / comparisons);
  return [0, 1].map((side) => {
    const [name, step, offset] = change.length > 0 ? [['before', 'after'][side], 1, 0] : ['before', 2, side];
    const counter = path.join(folder, `next-${side}`);
    fs.writeFileSync(counter, `${first + offset}\n`);
    const trace = `"${path.join(saved, name)}-$((n % ${count} + 1)).gputrace"`;
    return `read n < "${counter}"; echo $((n + ${step})) > "${counter}"; cat ${trace} >> "$GPU_TRACER_RUN_TRACE"`;
  });
}

const METHODS = {
  diff(lines) {
    const traces = lines.map((line, i) => {
      const file = path.join(folder, `${i}.gputrace`);
      cli('run', '-o', file, '--', 'sh', '-c', line);
      return file;
    });
    return cli('diff', '--format=json', ...traces);
  },
  compare: (lines) => cli('compare', '--format=json', ...(runs ? [`--runs=${runs}`] : []), ...lines),
};

const VERDICTS = ['same', 'unclear', 'faster', 'slower'];

const table = [['command', 'change', ...VERDICTS, 'median ratio of the totals', 'mean runs']];
for (const each of positionals.length > 0 ? positionals : CASES) {
  const [method, ...change] = each.split(' ');
  const diffs = Array.from({ length: comparisons }, (_, i) =>
    JSON.parse(METHODS[method](commandLines(change, i))),
  );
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
