const fs = require('node:fs');
const path = require('node:path');
const { driver, lavapipe, swiftShader } = require('../../support/drivers');
const { runCli } = require('../../support/process');
const { newFolder } = require('../../support/run/run');
const { nvidia } = require('../../support/run/stand-ins');
const { simulated } = require('../../support/simulated/driver');
const { profiles } = require('../../support/simulated/profiles');
const { brokenCopy } = require('../../support/run/broken-copy');

async function doctor(env) {
  const { status, stdout } = await runCli(['doctor', '--json'], { env });
  return { status, ...JSON.parse(stdout) };
}

test('on lavapipe it lists the loader, the driver, the device and its queue, and times real work', async () => {
  const found = await doctor(lavapipe());
  expect(found).toMatchObject({
    status: 0,
    ok: true,
    problems: [],
    loader: expect.stringMatching(/^1\.\d+\.\d+$/),
    drivers: [lavapipe().VK_DRIVER_FILES],
    devices: [
      {
        type: 'software',
        driver: expect.stringContaining('Mesa'),
        features: { hostQueryReset: true, calibratedTimestamps: true },
      },
    ],
  });
  const [{ kinds, timing }] = found.devices[0].queues;
  expect(kinds).toEqual(['graphics', 'compute', 'transfer']);
  expect(timing.zone.endNs).toBeGreaterThan(timing.zone.startNs);
});

test('its text has the counters, and ends in the verdict', async () => {
  const { status, stdout } = await runCli(['doctor'], { env: nvidia().env });
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /Counters: utilization 87%, memory 5,120 MiB, temperature 61 °C[^]*Note: .* fan\.\n\nTracing works here\.\n$/,
  );
});

test('each queue family is checked by itself', async () => {
  const { ok, devices } = await doctor(simulated(profiles.h200));
  expect(ok).toBe(true);
  // The simulated driver takes a nanosecond for each byte.
  const fills = devices[0].queues.map(({ timing: { zone } }) =>
    Math.round((zone.endNs - zone.startNs) / 2 ** 20),
  );
  expect(fills).toEqual([4, 4, 4, 4, 4]);
});

test.each([
  ['no calibrated timestamps', swiftShader(), /no calibrated timestamps/],
  [
    'one family without timestamps',
    simulated({ families: ['7:1:64', '4:1:0'] }),
    /"transfer 1.0" is unsupported/,
  ],
])('%s is only a note', async (_, env, note) => {
  expect(await doctor(env)).toMatchObject({
    status: 0,
    notes: expect.arrayContaining([expect.stringMatching(note)]),
  });
});

function withFile(name, contents, environment) {
  const folder = newFolder();
  fs.writeFileSync(path.join(folder, name), contents);
  return environment(folder, path.join(folder, name));
}

test.each([
  [
    'no loader',
    withFile('libvulkan.so.1', 'broken', (LD_LIBRARY_PATH) => ({ LD_LIBRARY_PATH })),
    /loader cannot be loaded.*libvulkan1/,
  ],
  ['no driver', driver('missing.json'), /No Vulkan driver was found.*apt-get install/],
  [
    'a broken driver',
    withFile('driver.json', '{}', (_, file) => driver(file)),
    /No Vulkan driver works here: vkCreateInstance returned -9.*reinstall/,
  ],
  ['no timestamps', simulated({ families: '7:1:0' }), /No queue of Simulated GPU has timestamps/],
  ['a submit that fails', simulated({ failSubmits: -1 }), /vkQueueSubmit returned -\d/],
  ['impossible timestamps', simulated({ garbage: [1, 1000, 0] }), /was not timed/],
])('%s is a problem, with its fix', async (_, env, problem) => {
  expect(await doctor(env)).toMatchObject({
    status: 1,
    ok: false,
    problems: [expect.stringMatching(problem)],
  });
});

test('a layer that cannot load is a problem, with its fix', async () => {
  expect(await brokenCopy(newFolder())(['doctor'])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^Problem: The layer cannot load.*Install the package again/m),
  });
});
