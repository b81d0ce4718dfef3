// Khronos's sample records its buffers once, for simultaneous use, and presents to a window.
const path = require('node:path');
const { lavapipe, validation, validationErrors } = require('../support/drivers');
const { cli, run, temporaryDirectory } = require('../support/process');
const { readZones } = require('../support/trace');

const trace = path.join(temporaryDirectory(), 'cube.gputrace');

test('vkcube gives a render pass in each of 50 frames, and no new validation error', async () => {
  const show = (...wrapper) =>
    run('xvfb-run', ['--auto-servernum', ...wrapper, 'vkcube', '--c', '50'], {
      env: { ...lavapipe(), ...validation() },
    });
  const [plain, traced] = [await show(), await show(process.execPath, cli, 'run', '-o', trace, '--')];
  expect([plain.status, traced.status]).toEqual([0, 0]);
  expect(validationErrors(traced.stdout + traced.stderr)).toEqual(
    validationErrors(plain.stdout + plain.stderr),
  );
  const { zones, ...rest } = await readZones(trace);
  expect(rest).toEqual({ dropped: 0, complete: true, warnings: [] });
  const frames = zones.filter(({ kind }) => kind === 'renderPass').map(({ frame }) => frame);
  expect(frames).toEqual(Array.from({ length: 50 }, (_, i) => i));
});
