// The option `output`, when several tracers name one path.
const fs = require('node:fs');
const path = require('node:path');
const { temporaryDirectory } = require('../support/process');
const { runProgram } = require('../support/program');
const { readZones } = require('../support/trace');

const directory = temporaryDirectory();
const namesIn = async (file) => (await readZones(file)).zones.map(({ name }) => name).sort();

/** Traces one zone, and stays open until `all` processes have done so. */
async function writer({ open, require, sleep }, { output, name, all }) {
  const fs = require('node:fs');
  const { gpu, tracer, finish } = open({ output });
  gpu.run((commands) => commands.timed(name, 10));
  await tracer.flush();
  fs.appendFileSync(`${output}.count`, '.');
  while (fs.statSync(`${output}.count`).size < all) await sleep(5);
  await finish();
}

test('processes that have it open at once share it, and a later one replaces it', async () => {
  const output = path.join(directory, 'shared.gputrace');
  const names = ['a', 'b', 'c', 'd'];
  await Promise.all(names.map((name) => runProgram(writer, { args: { output, name, all: 4 } })));
  expect(await namesIn(output)).toEqual(names);
  expect(await readZones(output)).toMatchObject({ complete: true, warnings: [] });
  await runProgram(writer, { args: { output, name: 'later', all: 1 } });
  expect(await namesIn(output)).toEqual(['later']);
});

test('a second tracer of one process writes beside it, so that no work is in a file twice', async () => {
  const folder = fs.mkdtempSync(path.join(directory, 'two-'));
  const warnings = await runProgram(
    async ({ open, product }, output) => {
      const { gpu, finish } = open({ output });
      const second = product.createGpuTracer({ output, detail: 'zones' });
      gpu.run((commands) => commands.timed('work', 10));
      await second.close();
      await finish();
      return second.stats().warnings;
    },
    { args: path.join(folder, 'app.gputrace') },
  );
  expect(warnings).toContainEqual(expect.stringMatching(/so this one writes .*app-2\.gputrace/));
  expect(fs.readdirSync(folder).sort()).toEqual(['app-2.gputrace', 'app.gputrace']);
  expect(await namesIn(path.join(folder, 'app.gputrace'))).toEqual(['work']);
});
