const { nextCommand } = require('../../dist/cli/run/next-command');

test('a render pass leads to the table by zone only if draws were timed and have labels', () => {
  const after = (...zones) => nextCommand({ advice: [{ type: 'gpu', kernel: 'scene' }], zones }, 'a', false);
  const pass = { kind: 'renderPass', name: 'scene' };
  expect(after(pass)).toBe('gpu-tracer kernel a scene');
  const draw = { kind: 'draw', name: 'grass' };
  expect(after(pass, draw, { kind: 'label', name: 'lawn' })).toBe('gpu-tracer report a --by zone');
  expect(after(pass, draw, { kind: 'label', name: 'scene' })).toBe('gpu-tracer report a');
});
