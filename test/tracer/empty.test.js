// A tracer with nothing to show says why, in its stats and on stderr.
const fs = require('node:fs');
const path = require('node:path');
const { driver } = require('../support/drivers');
const { runCli, runNode, startNode, temporaryDirectory } = require('../support/process');
const { assertClean, launch } = require('../support/program');

const directory = temporaryDirectory();

/** `program` resolves to a tracer, which is then closed. */
async function warningsOf(program, options) {
  const closing = `async (context) => {
    const tracer = await (${program})(context);
    await tracer.close();
    return tracer.stats().warnings;
  }`;
  const ended = await launch(closing, options);
  assertClean(ended);
  for (const warning of ended.value) expect(ended.stderr).toContain(warning);
  return ended.value;
}

const only = (pattern) => [expect.stringMatching(pattern)];
const justATracer = ({ product }) => product.createGpuTracer();

test('the program never uses Vulkan', async () => {
  expect(await warningsOf(justATracer)).toEqual(only(/has not used Vulkan/));
});

test('there is no driver', async () => {
  const env = driver(path.join(directory, 'none.json'));
  expect(await warningsOf(justATracer, { env })).toEqual(
    only(/No Vulkan driver.*apt-get install mesa-vulkan-drivers/),
  );
});

test('there is no loader', async () => {
  fs.writeFileSync(path.join(directory, 'libvulkan.so.1'), '');
  const program = `
    const { createGpuTracer } = require('gpu-tracer');
    createGpuTracer().closeSync();
    const koffi = require('koffi');
    const handle = koffi.address(koffi.alloc('uint64_t', 1));
    const queues = [{ queue: handle, family: 0 }];
    try {
      createGpuTracer({ vulkan: { instance: handle, physicalDevice: handle, device: handle, queues } });
    } catch (error) {
      console.log(error.code, error.message);
    }`;
  const { stdout, stderr } = await runNode(['-e', program], { env: { LD_LIBRARY_PATH: directory } });
  expect(stderr).toMatch(/loader cannot be loaded.*apt-get install libvulkan1/);
  expect(stdout).toMatch(/^ERR_NO_LOADER .*apt-get install libvulkan1/);
});

test('the program makes an instance and no device', async () => {
  const program = ({ product, Instance }) => {
    const tracer = product.createGpuTracer();
    new Instance().destroy();
    return tracer;
  };
  expect(await warningsOf(program)).toEqual(only(/created no device/));
});

test('the tracer comes after the device', async () => {
  const program = ({ product, Device }) => {
    const gpu = new Device();
    const tracer = product.createGpuTracer();
    gpu.run((commands) => commands.dispatch(10));
    return tracer;
  };
  expect(await warningsOf(program)).toEqual(only(/already in use.*Call createGpuTracer\(\) before/));
});

test.each([
  ['layer', /no work was submitted/],
  ['handles', /wrap each vkQueueSubmit in tracer.submit/],
])('through %s, nothing is submitted', async (way, pattern) => {
  expect(await warningsOf(({ open }) => open().tracer, { way })).toEqual(only(pattern));
});

test.each(['layer', 'handles'])('through %s, work is submitted with no zone in it', async (way) => {
  const program = ({ open }) => {
    const { gpu, tracer } = open();
    gpu.run((commands) => commands.dispatch(10));
    return tracer;
  };
  expect(await warningsOf(program, { way })).toEqual(only(/Work was submitted, but.*beginZone/));
});

test('windows with no submit in them warn once', async () => {
  const program = ({ open }) => {
    const { tracer } = open();
    for (let i = 0; i < 3; i++) tracer.zone('encode', () => {});
    return tracer;
  };
  expect(await warningsOf(program)).toEqual(only(/inside the zone "encode".*pushDebugGroup/));
});

test('a tracer that is never closed says why at exit', async () => {
  const { stderr } = await launch(({ product }) => void (globalThis.tracer = product.createGpuTracer()));
  expect(stderr).toMatch(/GpuTracerWarning: .*has not used Vulkan/);
});

test('a warning at exit that nobody reads changes neither the status nor later listeners', async () => {
  const { child, done } = startNode([
    '-e',
    `globalThis.tracer = require('gpu-tracer').createGpuTracer();
    process.on('exit', () => console.log('later'));`,
  ]);
  child.stderr.destroy();
  expect(await done).toMatchObject({ status: 0, stdout: 'later\n' });
});

test('process.exit() straight after close() still prints the cause, and report gives the same', async () => {
  const output = path.join(directory, 'exit.gputrace');
  const script = `require('gpu-tracer').createGpuTracer({ output: process.argv[1] }).close().then(() => process.exit(0))`;
  const { stderr } = await runNode(['-e', script, output]);
  const [cause] = /Nothing was traced.*/.exec(stderr);
  expect(stderr.split(cause)).toHaveLength(2);
  const { warnings } = JSON.parse((await runCli(['report', '--format=json', output])).stdout);
  expect(warnings).toEqual([expect.stringContaining(cause)]);
});
