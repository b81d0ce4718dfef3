// Zones from another addon, through native/include/gpu_tracer.h.
const fs = require('node:fs');
const path = require('node:path');
const { includeDir } = require('../../..');
const { lavapipe, validation, validationErrors } = require('../../support/drivers');
const { root, run, runNode, temporaryDirectory } = require('../../support/process');
const { WAYS, runProgram } = require('../../support/program');

const directory = temporaryDirectory();
const SOURCE = path.join(root, 'examples/addon/fill.cc');
const built = (name) => path.join(root, 'build/Release', `${name}.node`);

/** Runs the example addon three times: twice under a tracer, and once after it has closed. */
async function fillUnderTracer({ product, require, way, sim }, { addon, options }) {
  const { fill, handles } = require(addon);
  let vulkan;
  if (way === 'handles') {
    const { queue, ...rest } = handles();
    vulkan = { ...rest, queues: [{ queue, family: 0 }] };
  }
  const tracer = product.createGpuTracer({ detail: 'zones', vulkan, ...options });
  const handle = tracer.nativeHandle();
  tracer.zone('from JavaScript', () => fill(handle));
  fill(handle);
  const zones = [...(await tracer.close())];
  fill(handle);
  return { zones, stats: tracer.stats(), fills: sim.takeRuns().length };
}

test.each(WAYS)('through %s, zones from four threads arrive with their own source', async (way) => {
  const { zones, stats, fills } = await runProgram(fillUnderTracer, { way, args: { addon: built('fill') } });
  const line =
    fs
      .readFileSync(SOURCE, 'utf8')
      .split('\n')
      .findIndex((text) => text.includes('"fill part"')) + 1;
  const named = (name) => zones.filter((zone) => zone.name === name);
  const source = { file: expect.stringMatching(/fill\.cc$/), line, function: 'record' };
  expect(named('fill part')).toMatchObject(
    [0, 0, 0, 0, 1, 1, 1, 1].map((frame) => ({ frame, durationNs: 65_536, source })),
  );
  expect(named('zero the rest')).toMatchObject(
    named('fill part').map(({ id }) => ({ parentId: id, durationNs: 64_512 })),
  );
  expect(named('fill part')[0].parentId).toBe(named('from JavaScript')[0].id);
  expect(new Set(zones.map((zone) => zone.id)).size).toBe(17);
  expect({ fills, ...stats }).toMatchObject({ fills: 24, dropped: 0, warnings: [] });
});

test('GPU_TRACER_DISABLE compiles the zones out, and a disabled tracer ignores them', async () => {
  const compiledOut = await runProgram(fillUnderTracer, { args: { addon: built('fill_untraced') } });
  expect(compiledOut).toMatchObject({ fills: 24, zones: [{ name: 'from JavaScript' }] });
  expect(
    ['fill', 'fill_untraced'].map((name) => fs.readFileSync(built(name)).includes('zero the rest')),
  ).toEqual([true, false]);
  const disabled = await runProgram(fillUnderTracer, {
    args: { addon: built('fill'), options: { enabled: false } },
  });
  expect(disabled).toMatchObject({ fills: 24, zones: [] });
});

test('a zone on a device that is not traced gives a warning', async () => {
  const warnings = await runProgram(
    async ({ product, require }, addon) => {
      const { fill } = require(addon);
      fill(null);
      const tracer = product.createGpuTracer();
      fill(tracer.nativeHandle());
      return tracer.stats().warnings;
    },
    { args: built('fill') },
  );
  expect(warnings).toContainEqual(expect.stringContaining('An addon began or ended a zone'));
});

test('the example is valid Vulkan on lavapipe', async () => {
  const { status, stdout } = await runNode('examples/addon/main.mjs', {
    env: { ...lavapipe(), ...validation() },
  });
  expect({ status, errors: validationErrors(stdout) }).toEqual({ status: 0, errors: [] });
  expect(stdout).toMatch(/'fill part' +│ 40 /);
});

test('plain C can use it, with names made at run time', async () => {
  const [source, library] = ['zones.c', 'zones.so'].map((name) => path.join(directory, name));
  fs.writeFileSync(
    source,
    `#include <gpu_tracer.h>
     uint64_t mark(GpuTracer* tracer, VkCommandBuffer commands, const char* name) {
       GPU_TRACER_SITE(site, "unnamed");
       const GpuTracerZoneOptions options = {name, 0, NULL};
       const GpuTracerZone zone = gpuTracerBeginZone(tracer, commands, &site, &options);
       gpuTracerEndZone(tracer, commands, zone);
       return zone.id;
     }`,
  );
  const flags = [
    '-std=c99',
    '-pedantic',
    '-Wall',
    '-Wextra',
    '-Werror',
    '-shared',
    '-fPIC',
    `-I${includeDir}`,
  ];
  expect(await run('gcc', [...flags, source, '-o', library])).toMatchObject({ status: 0, stderr: '' });

  const { ids, zones } = await runProgram(
    ({ open, require }, library) => {
      const mark = require('koffi').load(library).func('uint64_t mark(void *, uint64_t, const char *)');
      const { gpu, tracer, finish } = open();
      const handle = require('koffi').decode(
        BigUint64Array.of(
          require('../../dist/sources/native/handles').checkHandle('', tracer.nativeHandle()),
        ),
        'void *',
      );
      const ids = [];
      gpu.run((commands) =>
        ids.push(...['layer 1', null, 'layer 2'].map((name) => mark(handle, commands.handle, name))),
      );
      return finish({ ids });
    },
    { args: library },
  );
  expect(zones).toMatchObject(
    ['layer 1', 'unnamed', 'layer 2'].map((name, i) => ({
      name,
      id: ids[i],
      source: { line: 3, function: 'mark' },
    })),
  );
});
