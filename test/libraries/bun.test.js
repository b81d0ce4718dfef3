const fs = require('node:fs');
const path = require('node:path');
const { condaLavapipe } = require('../support/drivers');
const { traceRun } = require('../support/run/run');

const BUN = path.join(__dirname, 'programs/node_modules/@oven/bun-linux-x64/bin/bun');
const PROGRAM = path.join(__dirname, 'programs/bun.mjs');

const lineOf = (text) =>
  fs
    .readFileSync(PROGRAM, 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;

test("on Bun, work has its labels and the program's own line", async () => {
  const run = await traceRun([BUN, PROGRAM], { flags: ['--stacks'], env: condaLavapipe() });
  const { zones } = await run.read();
  expect(run.status).toBe(0);
  expect(zones.filter(({ kind }) => kind === 'dispatch' || kind === 'copy')).toMatchObject([
    { name: 'work', enclosing: 'pass', caller: { file: PROGRAM, line: lineOf('dispatchWorkgroups') } },
    { name: 'fillBuffer', caller: { file: PROGRAM, line: lineOf('clearBuffer') } },
  ]);
});
