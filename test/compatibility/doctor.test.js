// `gpu-tracer doctor`.
const { driver } = require('../support/drivers');
const { nvidia } = require('../support/run/stand-ins');
const { Project } = require('./support/project');

const project = new Project();
const [number, text] = [expect.any(Number), expect.any(String)];

test('its JSON has every field', async () => {
  const diagnosis = JSON.parse((await project.run(['doctor', '--json'], nvidia().env)).stdout);
  expect(diagnosis).toMatchObject({
    ok: true,
    loader: expect.stringMatching(/^1\.\d+\.\d+/),
    layer: text,
    drivers: [expect.stringContaining('sim_driver.json')],
    devices: [
      {
        name: 'H200',
        type: text,
        driver: text,
        apiVersion: expect.stringMatching(/^1\.3\./),
        timestampPeriodNs: 1,
        features: { hostQueryReset: true, calibratedTimestamps: true },
        queues: [
          {
            family: 0,
            kinds: ['graphics', 'compute', 'transfer'],
            count: 4,
            timestampBits: 64,
            timing: {
              name: 'graphics 0.0',
              device: 'H200',
              reset: 'host',
              clock: 'calibrated',
              clockErrorNs: number,
              family: 0,
              hostNs: number,
              zone: { startNs: number, endNs: number },
            },
          },
        ],
        counters: expect.arrayContaining([
          expect.objectContaining({ name: 'power', unit: 'W', value: 412.5 }),
        ]),
      },
    ],
    problems: [],
    notes: expect.any(Array),
  });
});

test('it names the device, and exits with 1 if there is a problem', async () => {
  expect((await project.run(['doctor'])).stdout).toContain('Simulated GPU');
  const { status, stdout } = await project.start(['doctor', '--json'], driver(project.path('none.json')))
    .done;
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, devices: [], problems: [text] });
});
