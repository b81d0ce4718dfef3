// Dawn, through the `webgpu` package, on whichever driver is given.
const path = require('node:path');
const { validationErrors } = require('./drivers');
const { root, runNode } = require('./process');

const CLIENT = path.join(root, 'examples/clients/webgpu-app.mjs');
const KERNELS = ['light-pipeline', 'medium-pipeline', 'heavy-pipeline'];
const PASS = 'triangle-pass';

/**
 * `driver()` and `validation()` return the environments that select them. Without the second, nothing is validated.
 * A driver that `tiles` has no times for single draws.
 */
function webgpuSuite(driver, validation, { tiles = false } = {}) {
  async function trace(env) {
    const ended = await runNode(path.join(__dirname, 'traced-webgpu.mjs'), { env: { ...driver(), ...env } });
    expect(ended).toMatchObject({ status: 0, stdout: expect.stringContaining('ok: 9 dispatches, 3 draws') });
    const result = JSON.parse(/^result: (.*)$/m.exec(ended.stdout)[1]);
    const lost =
      tiles && env?.DETAIL === 'draw'
        ? { dropped: 3, warnings: [expect.stringContaining('single draws cannot be timed')] }
        : { dropped: 0, warnings: [] };
    expect(result.stats).toMatchObject({ ...lost, invalid: 0 });
    const named = (kind) => result.zones.filter((zone) => zone.kind === kind);
    return { ...ended, ...result, named };
  }

  test('WebGPU gives 9 dispatches and 3 render passes under their labels, each inside its frame', async () => {
    const { named, frames } = await trace();
    const perFrame = (names) => [0, 1, 2].flatMap((frame) => names.map((name) => ({ name, frame })));
    expect(named('dispatch')).toMatchObject(perFrame(KERNELS));
    expect(named('renderPass')).toMatchObject(perFrame([PASS]));
    for (const zone of named('dispatch')) expect(zone.groups).toEqual([256, 1, 1]);
    for (const zone of [...named('dispatch'), ...named('renderPass')]) {
      expect(BigInt(zone.startNs)).toBeGreaterThan(BigInt(frames[zone.frame].beforeNs));
      expect(BigInt(zone.endNs)).toBeLessThan(BigInt(frames[zone.frame].afterNs));
    }
  });

  test("its times agree with Dawn's own timestamps", async () => {
    const { named, stdout } = await trace({ TIMESTAMPS: '1' });
    for (const kernel of ['medium', 'heavy']) {
      const dawns = [...stdout.matchAll(new RegExp(`${kernel}=([\\d.]+)ms`, 'g'))].map(
        (match) => match[1] * 1e6,
      );
      const ours = named('dispatch').filter(({ name }) => name === `${kernel}-pipeline`);
      expect([dawns.length, ours.length]).toEqual([3, 3]);
      // The two pairs of timestamps are neighbours, and a software driver may be preempted between them.
      const closest = Math.min(
        ...ours.map((zone, i) => (Math.abs(zone.durationNs - dawns[i]) - 8000) / dawns[i]),
      );
      expect(closest).toBeLessThan(0.05);
    }
  });

  test('debug groups enclose their work, and draws lie in their pass', async () => {
    const { named, zones } = await trace({ DEBUG_GROUPS: '1', DETAIL: 'draw' });
    const lineage = (zone) =>
      zone ? [...lineage(zones.find(({ id }) => id === zone.parentId)), zone.name] : [];
    expect(lineage(named('dispatch')[0])).toEqual([
      'submit',
      'frame-encoder',
      'frame-group',
      'light-pass',
      'light-group',
      'between barriers',
      'light-pipeline',
    ]);
    expect(named('draw').map((zone) => lineage(zone).slice(-2))).toEqual(
      Array(tiles ? 0 : 3).fill([PASS, 'triangle-pipeline']),
    );
  });

  if (!validation) return;
  test('tracing WebGPU adds no validation error', async () => {
    const errors = ({ stdout, stderr }) => validationErrors(stdout + stderr);
    const env = { ...validation(), DEBUG_GROUPS: '1', DETAIL: 'draw' };
    const baseline = errors(await runNode(CLIENT, { env: { ...driver(), ...env } }));
    expect(errors(await trace(env)).filter((id) => !baseline.includes(id))).toEqual([]);
  });
}

module.exports = { webgpuSuite };
