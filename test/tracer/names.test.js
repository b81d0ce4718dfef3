// What zones are called, and where they come from.
const fs = require('node:fs');
const path = require('node:path');
const typescript = require('typescript');
const { root, runNode, temporaryDirectory } = require('../support/process');
const { runProgram } = require('../support/program');

const directory = fs.realpathSync(temporaryDirectory());

const SOURCE = `interface Gone {
  afterCompiling: true;
}
const tracer = require(${JSON.stringify(root)}).createGpuTracer();
function render(): void {
  tracer.endZone(tracer.beginZone('first'));
}
render();
tracer.zone('first', () => {});
tracer.zone('second', () => {});
for (const line of [7, 8, 7]) tracer.zone('given', () => {}, { source: { file: 'blur.wgsl', line } });
console.log(JSON.stringify([...tracer.closeSync()].map((zone: any) => zone.source)));
`;

test.each([
  ['a map beside it', { sourceMap: true }, []],
  ['a map inside it', { inlineSourceMap: true }, []],
  ['--enable-source-maps', { sourceMap: true }, ['--enable-source-maps']],
])(
  'a name keeps the place that first used it, in a compiled file with %s',
  async (title, compilerOptions, flags) => {
    const folder = path.join(directory, title);
    const { outputText, sourceMapText = '' } = typescript.transpileModule(SOURCE, {
      compilerOptions,
      fileName: 'app.ts',
    });
    fs.mkdirSync(folder);
    fs.writeFileSync(path.join(folder, 'app.js'), outputText);
    fs.writeFileSync(path.join(folder, 'app.js.map'), sourceMapText);
    const { stdout } = await runNode([...flags, path.join(folder, 'app.js')]);
    const file = path.join(folder, 'app.ts');
    expect(JSON.parse(stdout)).toEqual([
      { file, line: 6, function: 'render' },
      { file, line: 6, function: 'render' },
      { file, line: 10 },
      ...[7, 8, 7].map((line) => ({ file: 'blur.wgsl', line })),
    ]);
  },
);

test('a broken map leaves the place in the compiled file, with its column', async () => {
  const file = path.join(directory, 'broken.mjs');
  const program = `import { createGpuTracer } from ${JSON.stringify(path.join(root, 'dist/index.js'))};
    const tracer = createGpuTracer();
    tracer.zone('a', () => {});
    console.log(JSON.stringify([...tracer.closeSync()][0].source));
    //# sourceMappingURL=data:application/json;base64,e25vdA==`;
  fs.writeFileSync(file, program);
  expect(JSON.parse((await runNode(file)).stdout)).toEqual({ file, line: 3, column: 12 });
});

test("a dispatch is named by its pipeline, else its function or module, else its shader's hash", async () => {
  const names = await runProgram(async ({ open, require }) => {
    const { emptyShader } = require('./vulkan/spirv');
    const { gpu, finish } = open({ detail: 'dispatch' });
    const PIPELINE = 19;
    const pipeline = (options) => {
      const handle = gpu.resources.computePipeline(emptyShader(options), options);
      if (options.pipelineName) gpu.setName(PIPELINE, handle, options.pipelineName);
      return handle;
    };
    const pipelines = [
      { name: 'blur', moduleName: 'effects', pipelineName: 'blur 5x5' },
      { name: 'blur', moduleName: 'effects' },
      { entryPoint: 'sharpen', moduleName: 'effects' },
      { name: 'main', moduleName: 'DawnDbg=1;Dawn_ShaderModule_edge_find' },
      {
        entryPoint: 'dawn_entry_point',
        moduleName: 'DawnDbg=1;Dawn_ShaderModule',
        pipelineName: 'Dawn_ComputePipeline',
      },
      { localSize: 2 },
      { localSize: 3 },
      { localSize: 2 },
    ].map(pipeline);
    gpu.run((commands) => {
      for (const handle of pipelines)
        commands.command('BindPipeline', 1, handle).command('Dispatch', 1, 1, 1);
    });
    return (await finish()).zones.filter(({ kind }) => kind === 'dispatch').map(({ name }) => name);
  });
  const hashed = expect.stringMatching(/^shader_[0-9a-f]{8}$/);
  expect(names).toEqual(['blur 5x5', 'blur', 'sharpen', 'edge_find', hashed, hashed, hashed, names[5]]);
  expect(new Set(names.slice(4)).size).toBe(3);
});
