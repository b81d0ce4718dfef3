const { nextCommand } = require('../../dist/cli/run/next-command');

test('a render pass leads to the table by zone only if draws were timed', () => {
  const after = (...zones) => nextCommand({ advice: [{ type: 'gpu', kernel: 'scene' }], zones }, 'a', false);
  const pass = { kind: 'renderPass', name: 'scene' };
  expect(after(pass)).toBe('gpu-tracer kernel a scene');
  expect(after(pass, { kind: 'draw', name: 'grass' })).toBe('gpu-tracer report a --by zone');
});
