// gpu-tracer/bench and gpu-tracer/otel may be given a tracer from another installed copy of the package.
const fs = require('node:fs');
const path = require('node:path');
const { version } = require('../../package.json');
const { root, temporaryDirectory } = require('../support/process');
const { runProgram } = require('../support/program');

const directory = temporaryDirectory();

/** Installs a copy that has this version. Returns what its functions make of a tracer of ours, and of a disabled one. */
function useCopy(copyVersion) {
  const copy = path.join(directory, copyVersion);
  fs.cpSync(path.join(root, 'dist'), path.join(copy, 'dist'), { recursive: true });
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(copy, 'node_modules'), 'junction');
  fs.writeFileSync(path.join(copy, 'package.json'), JSON.stringify({ version: copyVersion }));
  return runProgram(
    async ({ open, product, require }, copy) => {
      const [{ measure }, { instrument }] = [require(`${copy}/dist/bench`), require(`${copy}/dist/otel`)];
      const { gpu, tracer, finish } = open();
      const outcome = async (use) => {
        try {
          return (await use(), 'works');
        } catch ({ code, message }) {
          return `${code}: ${message}`;
        }
      };
      const work = () => gpu.run((commands) => commands.dispatch(10));
      const outcomes = [
        await outcome(() => measure(tracer, 'work', work, { maxTimeMs: 50 })),
        await outcome(() => instrument(tracer)),
        await outcome(() => instrument(product.createGpuTracer({ enabled: false }))),
      ];
      await finish();
      return outcomes;
    },
    { args: copy },
  );
}

test('a copy of the same version takes the tracer', async () => {
  expect(await useCopy(version)).toEqual(['works', 'works', 'works']);
});

test('a copy of another version refuses it, and names both versions', async () => {
  const refusal =
    `ERR_INVALID_ARGUMENT: tracer comes from another version of gpu-tracer (${version}) than this function ` +
    '(9.9.9). Install only one version; "npm ls gpu-tracer" lists them.';
  expect(await useCopy('9.9.9')).toEqual([refusal, refusal, refusal]);
});

test('a tracer that states no version is refused, and not taken for a disabled one', () => {
  const tracer = { flush() {}, subscribe() {} };
  expect(() => require('../../dist/otel').instrument(tracer)).toThrow(/another version .*an earlier one/);
});
