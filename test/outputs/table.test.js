const { alignColumns } = require('../../dist/outputs/table');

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
