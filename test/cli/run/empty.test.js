// An empty trace always comes with its cause.
const fs = require('node:fs');
const path = require('node:path');
const { driver } = require('../../support/drivers');
const { newFolder, program, traceRun } = require('../../support/run/run');
const { simulated } = require('../../support/simulated/driver');
const { brokenCopy, packageCopy } = require('../../support/run/broken-copy');

const saying = (pattern) => ({ stderr: expect.stringMatching(pattern) });

test.each([
  ['no process used Vulkan', ['true'], {}, /No process used Vulkan/],
  ['there is no driver', ['true'], driver('missing.json'), /No Vulkan driver was found/],
  ['the environment is cleared', ['env', '-i', 'true'], {}, /cannot load, because env drops the variables/],
])('%s, and no file is left', async (_, command, env, cause) => {
  const run = await traceRun(command, { env });
  expect(run).toMatchObject({ status: 0, ...saying(cause) });
  expect(fs.readdirSync(run.cwd)).toEqual([]);
});

test('the command is setuid', async () => {
  const file = path.join(newFolder(), 'privileged');
  fs.writeFileSync(file, '#!/bin/sh\n');
  fs.chmodSync(file, 0o4700);
  expect(await traceRun([file])).toMatchObject(saying(/cannot load, because .* is setuid/));
});

test('the package lies under a path with a colon', async () => {
  const runCopy = packageCopy(path.join(newFolder(), 'build 12:30'));
  expect(await runCopy(['run', ...program('work:blur', 'say:done')], simulated())).toMatchObject({
    status: 0,
    stdout: 'done\n',
    ...saying(/build 12:30.* has a colon in its path/),
  });
});

test("the layer's library is broken", async () => {
  const ended = await brokenCopy(newFolder())(['run', 'true']);
  expect(ended).toMatchObject({
    status: 0,
    ...saying(/The layer cannot load.*gpu_tracer_layer.so: .*Install/),
  });
});

test.concurrent.each([
  ['no device was created', ['instance'], {}, /started Vulkan but created no device/],
  ['nothing was submitted', ['device'], {}, /device was created, but no work was submitted/],
  ['the detail makes no zones', ['work:a'], { flags: ['--detail=zones'] }, /choose a finer detail/],
  [
    'the queue has no timestamps',
    ['work:a'],
    { env: simulated({ families: '7:1:0' }) },
    /its family has no timestamps/,
  ],
  [
    'the work came before the window',
    ['work:a'],
    { flags: ['--delay=1h'] },
    /missed the work.*Lower --delay/,
  ],
  [
    'the work came after the window',
    ['work:a'],
    { flags: ['--duration=1ms'] },
    /missed the work.*Raise --delay or/,
  ],
])('%s, as both run and report say', async (_, steps, options, cause) => {
  const run = await traceRun(program(...steps), options);
  expect(run).toMatchObject({ status: 0, ...saying(cause) });
  expect(await run.report()).toMatchObject({
    zones: [],
    warnings: expect.arrayContaining([expect.stringMatching(cause)]),
  });
});
