// Traces whose work has kernels, enclosing zones and stacks.
const path = require('node:path');
const { root } = require('../process');
const { AWKWARD_NAMES } = require('./traces');
const { writeTrace } = require('./trace-writer');

const BLUR = 'b10b10b1aaaaaaaa';
const SPIRV = Buffer.of(3, 2, 35, 7, 0, 0, 1, 0);
const WGSL = '@compute @workgroup_size(8, 8)\nfn gaussian() {\n\t// \x1b[31mred\n}\n';

/** Defines a stack, given innermost first as [file, line, function], and returns the attributes of a zone that has it. */
function stackWriter(app) {
  let lastId = 0;
  return (...frames) => ({
    stack: frames.reduceRight((caller, [file, line, inFunction = '']) => {
      app.stackFrame(++lastId, caller, { function: inFunction, file, line, column: 1 });
      return lastId;
    }, 0),
  });
}

/** Two submissions with 2,000 ns of work in all: two kernels named "step", a blur in two shapes, and a copy. */
function writeKernelTrace(file) {
  return writeTrace(file, (addProcess) => {
    const app = addProcess();
    app.kernel(1, BLUR, { entryPoint: 'gaussian', workgroupSize: '8,8,1', compileNs: 2_500_000 });
    app.kernel(2, '11111111aaaaaaaa', { entryPoint: 'first' });
    app.kernel(3, '22222222aaaaaaaa', {});
    const stack = stackWriter(app);
    const viaLibrary = stack(
      [path.join(root, 'dist/index.js'), 1],
      ['/app/node_modules/nn/index.js', 7, 'run'],
      ['node:internal/process/task_queues', 95],
      ['file:///app/app.mjs', 42, 'predict'],
      ['/app/app.mjs', 50],
    );
    const [inA, inB] = ['a', 'b'].map((folder) => stack([`/app/${folder}/util.js`, 3]));
    const inLibrary = stack(['/app/node_modules/nn/index.js', 9]);
    const blur = (start, end, x) => ({
      name: 'blur',
      kernel: 1,
      start,
      end,
      groups: [x, 2, 1],
      attributes: viaLibrary,
    });

    const window = app.beginWindow('request', 0);
    const upload = { name: 'upload', kind: 'copy', start: 2000, end: 2100, attributes: inLibrary };
    const layer = [blur(1000, 1400, 64), blur(1400, 2000, 128), upload];
    app.submit({
      start: 1000,
      end: 2400,
      zones: [
        { name: 'conv', kind: 'label', start: 1000, end: 2100, zones: layer },
        { name: 'step', kernel: 2, start: 2100, end: 2400, attributes: inA },
      ],
    });
    app.endWindow(window, 2500);
    app.submit({
      start: 3000,
      end: 3600,
      zones: [
        { name: 'step', kernel: 3, start: 3000, end: 3150, attributes: inB },
        { ...blur(3150, 3600, 64), attributes: {} },
      ],
    });
    app.kernel(1, BLUR, {
      'statistic:Register Count': 32,
      'description:Register Count': 'Registers for each thread',
      'statistic:Binary Size': 4096n,
      spirv: SPIRV,
      wgsl: Buffer.from(WGSL),
    });
  });
}

/** A dispatch for each awkward name, with that text wherever a program can put any. */
function writeAwkwardKernelTrace(file) {
  return writeTrace(file, (addProcess) => {
    const app = addProcess();
    const stack = stackWriter(app);
    const zones = AWKWARD_NAMES.map((text, i) => {
      const statistic = { [`statistic:${text}`]: 1, [`description:${text}`]: text };
      app.kernel(i + 1, `${i}`.repeat(16), { entryPoint: text, wgsl: Buffer.from(text), ...statistic });
      const times = { name: text, start: 100 * i, end: 100 * i + 100 };
      return {
        ...times,
        kind: 'label',
        zones: [{ ...times, kernel: i + 1, attributes: stack([text, 1, text]) }],
      };
    });
    app.submit({ start: 0, end: 1000, zones });
  });
}

/** Forty windows of one submission, of which every fourth is timed. Each has a blur of 1 µs and one of 3 µs, in labels. */
function writeSampledTrace(file) {
  return writeTrace(file, (addProcess) => {
    const app = addProcess();
    for (let i = 0; i < 40; i++) {
      const at = 10_000 * i;
      const label = (name, start, end, x) => {
        const times = i % 4 === 0 && { start: at + start, end: at + end };
        return { name, kind: 'label', ...times, zones: [{ name: 'blur', groups: [x, 1, 1], ...times }] };
      };
      const window = app.beginWindow('token', at);
      app.submit({
        start: at,
        end: at + 4000,
        chance: 250_000,
        zones: [label('first', 0, 1000, 1), label('second', 1000, 4000, 3)],
      });
      app.endWindow(window, at + 5000);
    }
  });
}

module.exports = {
  BLUR,
  SPIRV,
  WGSL,
  stackWriter,
  writeAwkwardKernelTrace,
  writeKernelTrace,
  writeSampledTrace,
};
