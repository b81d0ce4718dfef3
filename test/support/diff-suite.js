// `gpu-tracer compare` on a real WebGPU program. The changes are large, so that no load on the machine hides them.
const path = require('node:path');
const { runCli } = require('./process');

/** `rounds` is the length of the kernel's loop. On this driver it must outweigh the cost of starting the kernel. */
function diffSuite(driver, rounds) {
  const command = (change) =>
    `"${process.execPath}" "${path.join(__dirname, 'matmul.mjs')}" rounds=${rounds} ${change}`;

  test.each([
    ['an edited shader', 'code=12', { cause: 'slower runs', pairedBy: 'position' }],
    ['more runs', 'runs=10', { cause: 'more runs', before: { count: 30 }, after: { count: 300 } }],
    [
      'slower large runs',
      'large=20',
      { cause: 'slower runs', message: expect.stringContaining('at 16x16x1') },
    ],
  ])('finds %s, and the top row says so', async (_, change, top) => {
    const args = ['compare', '--runs=5', '--format=json', command(''), command(change)];
    const { status, stdout, stderr } = await runCli(args, { env: driver() });
    expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
    const { total, changes } = JSON.parse(stdout);
    expect(total).toMatchObject({ verdict: 'slower', cause: top.cause });
    expect(changes[0]).toMatchObject({ name: expect.stringMatching(/^shader_/), ...top });
  });
}

module.exports = { diffSuite };
