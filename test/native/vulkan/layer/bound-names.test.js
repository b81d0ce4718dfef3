// A draw is named after all that is bound for it, and a pass after all its draws.
const { runProgram } = require('../../../support/program');

const names = (zones, kind) => zones.filter((zone) => zone.kind === kind).map(({ name }) => name);

test('shader objects are bound, replaced and unbound stage by stage', async () => {
  const { zones } = await runProgram(({ open, require }) => {
    const [{ created }, { emptyShader }, { info }] = ['commands', 'spirv', 'structures'].map((name) =>
      require(`./vulkan/${name}`),
    );
    const { gpu, finish } = open({ detail: 'draw' }, { extensions: ['VK_EXT_shader_object'] });
    const STAGES = { vertex: 1, control: 2, evaluation: 4, geometry: 8, fragment: 16 };
    const shader = (stage, entryPoint) => {
      const code = emptyShader();
      const fields = { stage: STAGES[stage], bytes: code.byteLength, code, entryPoint };
      return created((out) => gpu.vk.CreateShadersEXT(gpu.handle, 1, info('Shader', fields), null, out));
    };
    gpu.run((commands) =>
      commands.rendering(() => {
        const draw = (bound) => {
          for (const [stage, name] of Object.entries(bound))
            commands.command('BindShadersEXT', 1, [STAGES[stage]], name && [shader(stage, name)]);
          commands.command('Draw', 1, 1, 0, 0);
        };
        draw({ fragment: 'shade', vertex: 'place' });
        draw({ fragment: 'glow' });
        draw({ geometry: 'grow', evaluation: 'bend', control: 'split' });
        draw({ geometry: null, evaluation: null, control: null, fragment: null });
        commands.draw(1);
        draw({ vertex: 'skin' });
      }),
    );
    return finish();
  });
  expect(names(zones, 'draw')).toEqual([
    'place + shade',
    'place + glow',
    'place + split + bend + grow + glow',
    'place',
    'triangle',
    'skin',
  ]);
});

test.each([
  ['dispatch', 'renderPass', ['floor + ball', 'floor + sky']],
  ['barrier', 'barrier', ['kernel + floor + ball', 'kernel + floor + sky']],
])(
  'at the detail %s, a split pass is named after the parts that it is submitted with',
  async (detail, kind, expected) => {
    const { zones } = await runProgram(
      ({ open }, detail) => {
        const { gpu, queue, finish } = open({ detail });
        const part = (commands, name, flags) => commands.rendering(() => commands.draw(1, 1, name), flags);
        const first = gpu.record((commands) => part(commands.dispatch(1), 'floor', { suspend: true }));
        for (const name of ['ball', 'sky'])
          queue.submit([first, gpu.record((commands) => part(commands, name, { resume: true }))]).wait();
        return finish();
      },
      { args: detail },
    );
    expect(names(zones, kind)).toEqual(expected);
  },
);
