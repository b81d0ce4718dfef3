const fs = require('node:fs');
const path = require('node:path');
const { generateTables } = require('../../scripts/registry/tables');
const { condaPrefix } = require('../support/drivers');
const { run, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const tables = generateTables(path.join(condaPrefix, 'share/vulkan/registry/vk.xml'));

test("the layer's tables are what vk.xml gives", () => {
  expect(tables.size).toBe(2);
  for (const [file, text] of tables) expect(fs.readFileSync(file, 'utf8')).toBe(text);
});

test("each structure's size in the table is the compiler's", async () => {
  const table = [...tables].find(([file]) => file.endsWith('device_structures.inc'))[1];
  const include = path.join(condaPrefix, 'include');
  const headers = ['core', 'beta']
    .map((name) => fs.readFileSync(`${include}/vulkan/vulkan_${name}.h`, 'utf8'))
    .join();
  // The rest are for other platforms.
  const known = [...table.matchAll(/^\w+\((\w+), \d+, (\d+)\)$/gm)].filter(([, name]) =>
    headers.includes(`} ${name};`),
  );
  expect(known.length).toBeGreaterThan(200);
  const source = path.join(directory, 'sizes.cc');
  const checks = known.map(([, name, bytes]) => `static_assert(sizeof(${name}) == ${bytes});`);
  fs.writeFileSync(source, ['#include <vulkan/vulkan.h>', ...checks].join('\n'));
  const flags = ['-std=c++17', '-fsyntax-only', '-DVK_ENABLE_BETA_EXTENSIONS', `-I${include}`];
  expect(await run('c++', [...flags, source])).toMatchObject({ status: 0, stderr: '' });
});
