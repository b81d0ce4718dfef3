const path = require('node:path');
const { alignColumns } = require('../../dist/outputs/table');
const { writeTrace } = require('../support/outputs/trace-writer');
const { runCli, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();

test('the table marks zones whose work may be that of another', async () => {
  const trace = writeTrace(path.join(directory, 'shared.gputrace'), (add) => {
    const app = add();
    const windows = ['first', 'second'].map((name) => app.beginWindow(name, 500));
    app.submit({ start: 1000, end: 2000, zones: [{ name: 'blur', start: 1000, end: 2000 }] });
    for (const id of windows) app.endWindow(id, 3000);
  });
  const { stdout } = await runCli(['report', trace]);
  expect(stdout).toMatch(/^first, 1 shared +zone/m);
  expect(stdout).toContain('do not add up their times');
});

test('columns line up in a terminal, however wide the characters are', () => {
  const rows = [
    ['name', 'total'],
    ['行列の積', '1.00 µs'],
    ['🔥 fire', '漢'],
    ['cafe\u0301', '2 ns'],
  ];
  expect(alignColumns(rows, 1)).toEqual([
    'name        total',
    '行列の積  1.00 µs',
    '🔥 fire        漢',
    'cafe\u0301         2 ns',
  ]);
});
