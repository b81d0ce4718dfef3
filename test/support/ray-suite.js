// A ray tracer in C++ under `gpu-tracer run`, on whichever driver is given.
const path = require('node:path');
const { validationErrors } = require('./drivers');
const { run, runCli, temporaryDirectory } = require('./process');
const { directory: built } = require('./simulated/driver');
const { readZones } = require('./trace');

const FRAMES = 30;

/**
 * `driver()` and `validation()` return the environments that select them. Without the second, nothing is validated.
 * A frame has `side` by `side` rays.
 */
function raySuite(driver, side, validation = () => ({})) {
  const directory = temporaryDirectory();
  const command = (side) => [path.join(built, 'ray_client'), `${side}`, `${FRAMES}`];
  const errors = ({ stdout, stderr }) => validationErrors(stdout + stderr);
  const hits = ({ stdout }) => Number(/^(\d+) hits$/m.exec(stdout)?.[1]);

  async function trace(side, env) {
    const file = path.join(directory, `${side}.gputrace`);
    const ended = await runCli(['run', '-o', file, '--', ...command(side)], { env: { ...driver(), ...env } });
    expect([ended.status, hits(ended)]).toEqual([0, (FRAMES * side * (side + 1)) / 2]);
    return { ...ended, file };
  }

  test('every run of a simultaneous-use frame has its builds and its rays, with no new validation error', async () => {
    const [file, ...args] = command(side);
    const plain = await run(file, args, { env: { ...driver(), ...validation() } });
    const traced = await trace(side, validation());
    expect(hits(traced)).toBe(hits(plain));
    expect(errors(traced).filter((id) => !errors(plain).includes(id))).toEqual([]);
    expect(traced.stderr).toMatch(new RegExp(`^primary rays +dispatch +${FRAMES} `, 'm'));

    const { zones, ...rest } = await readZones(traced.file);
    expect(rest).toEqual({ dropped: 0, complete: true, warnings: [] });
    const work = zones.filter(({ kind }) => kind === 'dispatch');
    const frame = ['buildAccelerationStructures', 'buildAccelerationStructures', 'primary rays'];
    expect(work.map(({ name }) => name)).toEqual(Array(FRAMES).fill(frame).flat());
    // No run has the times of another.
    expect(work.filter((zone, i) => i > 0 && zone.startNs <= work[i - 1].startNs)).toEqual([]);
  });

  test('diff finds that 64 times the rays take longer', async () => {
    const [few, many] = [await trace(side), await trace(8 * side)];
    const { status, stdout } = await runCli(['diff', few.file, many.file, '--format=json']);
    const rays = JSON.parse(stdout).rows.find(({ name }) => name === 'primary rays');
    expect([status, rays.verdict]).toEqual([1, 'slower']);
  });
}

module.exports = { raySuite };
