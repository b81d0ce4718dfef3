// What each command of a command buffer becomes: all that vk.xml has, and those that are newer.
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('../../../support/process');
const { runProgram } = require('../../../support/program');
const { durations } = require('../../../support/truth');

const table = fs.readFileSync(path.join(root, 'native/vulkan/layer/generated/commands.inc'), 'utf8');
const commands = [...table.matchAll(/^\w+\((\w+), k(\w+)(?:, "(\w+)")?/gm)].map(
  ([, name, role, zoneName]) => ({
    name,
    role,
    zoneName,
  }),
);
const withRole = (...roles) => commands.filter(({ role }) => roles.includes(role));

test('every command that does work is a zone, named after its pipeline or itself', async () => {
  // The simulated driver reads the arguments of these. Other tests record them.
  const real =
    /^vkCmd(Dispatch(Base|Indirect)?|Draw(Indexed)?(Indirect)?|FillBuffer|CopyBuffer|CopyQueryPoolResults)$/;
  const work = withRole('Dispatch', 'TraceRays', 'Copy', 'OtherWork', 'Draw').filter(
    ({ name }) => !real.test(name),
  );
  const { zones, stats } = await runProgram(
    ({ open, require }, work) => {
      const { withoutArguments } = require('./vulkan/commands');
      const { gpu, finish } = open({ detail: 'draw' }, { extensions: ['VK_SIM_any_command'] });
      gpu.run((commands) => {
        commands.bind('kernel').command('BindPipeline', 1000165000, gpu.resources.kernel('rays'));
        for (const { name, role } of work) {
          const record = () => withoutArguments(gpu.handle, name)(commands.handle);
          if (role === 'Draw') commands.rendering(() => record(commands.draw(0)));
          else record();
        }
      });
      return finish();
    },
    { args: work },
  );
  const pipelines = { Dispatch: 'kernel', TraceRays: 'rays', Draw: 'triangle' };
  const kinds = { Copy: 'copy', Draw: 'draw' };
  expect(work.length).toBeGreaterThan(80);
  expect(
    zones.filter(({ kind, durationNs }) => ['dispatch', 'copy', 'draw'].includes(kind) && durationNs > 0),
  ).toMatchObject(
    work.map(({ role, zoneName }) => ({
      kind: kinds[role] ?? 'dispatch',
      name: pipelines[role] ?? zoneName,
      durationNs: 1000,
    })),
  );
  expect(zones.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      'buildAccelerationStructures',
      'executeGeneratedCommands',
      'decodeVideo',
      'encodeVideo',
    ]),
  );
  expect(stats).toMatchObject({ dropped: 0, warnings: [] });
});

test('each command that the table leaves to a hook of its own has one', () => {
  const hooks = fs.readFileSync(path.join(root, 'native/vulkan/layer/hooks/commands.h'), 'utf8');
  const own = withRole('OwnHook').map(({ name }) => name.slice(2));
  expect(own).toContain('CmdBeginRendering');
  expect(own.filter((name) => !hooks.includes(`X(${name},`))).toEqual([]);
});

test('generated commands inside a pass are a draw, and name it', async () => {
  const { zones } = await runProgram(({ open, require }) => {
    const { gpu, finish } = open({ detail: 'draw' }, { extensions: ['VK_SIM_any_command'] });
    const execute = require('./vulkan/commands').withoutArguments(
      gpu.handle,
      'vkCmdExecuteGeneratedCommandsEXT',
    );
    gpu.run((commands) => commands.rendering(() => execute(commands.handle)));
    return finish();
  });
  for (const kind of ['draw', 'renderPass'])
    expect(durations(zones, kind)).toEqual([['executeGeneratedCommands', 1000]]);
});

describe('a command that is newer than the table', () => {
  const run = (uses) =>
    runProgram(
      ({ open, sim }, uses) => {
        const { gpu, finish } = open({ detail: 'dispatch' }, { extensions: ['VK_SIM_future_work'] });
        const { CmdFutureWideWorkSIM: wide } = gpu.vk;
        gpu.run((commands) => {
          for (let i = 0; i < 100; i++) {
            if (i === 50 && uses) wide(commands.handle, ...Array.from({ length: 11 }, (_, bit) => 2 ** bit));
            commands.dispatch(10);
          }
        });
        return finish({ timestamps: sim.count('timestamps') });
      },
      { args: uses },
    );

  test('costs nothing while it is only looked up', async () => {
    expect(await run(false)).toMatchObject({ timestamps: 101, stats: { warnings: [] } });
  });

  test('gets all its arguments, costs one timestamp, and is told of', async () => {
    const { zones, timestamps, stats } = await run(true);
    expect(durations(zones, 'dispatch')).toEqual(Array(100).fill(['kernel', 10]));
    expect([durations(zones, 'submit'), timestamps]).toEqual([[['submit', 1000 + 2047]], 102]);
    expect(stats.warnings).toEqual([
      expect.stringMatching(/vkCmdFutureWideWorkSIM, which is newer.*Upgrade/),
    ]);
  });

  test('at the start of a buffer, is in no zone that would be too short or too long', async () => {
    const { zones, stats } = await runProgram(({ open }) => {
      const { gpu, finish } = open({ detail: 'dispatch' }, { extensions: ['VK_SIM_future_work'] });
      gpu.run((commands) =>
        commands.zone('around', () => commands.command('FutureWorkSIM', 500, 1)).timed('after', 10),
      );
      return finish();
    });
    expect([durations(zones, 'zone'), durations(zones, 'submit'), stats.dropped]).toEqual([
      [['after', 10]],
      [['submit', 510]],
      1,
    ]);
  });
});

test('no timestamp goes into per-tile execution', async () => {
  const { zones, stats } = await runProgram(({ open }) => {
    const { gpu, finish } = open({ detail: 'draw' }, { extensions: ['VK_QCOM_tile_shading'] });
    const perTile = (commands) =>
      commands
        .command('BeginPerTileExecutionQCOM', null)
        .draw(1)
        .dispatch(2)
        .command('EndPerTileExecutionQCOM', null);
    gpu.run((commands) => commands.rendering(() => perTile(commands).draw(4)));
    return finish();
  });
  expect([durations(zones, 'draw'), durations(zones, 'renderPass'), stats.dropped]).toEqual([
    [['triangle', 4]],
    [['triangle', 7]],
    2,
  ]);
});

test.each(['submit', 'barrier', 'dispatch'])(
  'at the detail %s, a performance query stays the first and last command of its buffer',
  async (detail) => {
    const { zones, stats } = await runProgram(
      ({ open }, detail) => {
        const { gpu, finish } = open({ detail }, { extensions: ['VK_KHR_performance_query'] });
        gpu.run((commands) =>
          commands.zone('measured', () =>
            commands.command('BeginQuery', 0, 0, 0).dispatch(10).command('EndQuery', 0, 0),
          ),
        );
        return finish();
      },
      { args: detail, driver: { families: '2:1:64' } },
    );
    expect([durations(zones, 'zone'), durations(zones, 'submit'), stats.dropped]).toEqual([
      [['measured', 10]],
      [['submit', 10]],
      0,
    ]);
  },
);
