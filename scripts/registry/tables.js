// Writes the layer's tables from Khronos's vk.xml: node scripts/registry/tables.js PATH_OF_VK_XML
const fs = require('node:fs');
const path = require('node:path');
const { fail, root, say } = require('../support/shell');
const { Registry } = require('./read');
const { classify } = require('./roles');

const FOLDER = path.join(root, 'native/vulkan/layer/generated');

/** A parameter as a type that is passed in the same way, so that the tables need no particular headers. */
function plainType(command, { type, bytes }) {
  if (type === 'float' || (bytes !== 4 && bytes !== 8))
    throw new Error(`${command} takes a ${type}, which no hook can pass on.`);
  return bytes === 8 ? 'uint64_t' : 'uint32_t';
}

function commandRow(command, vendorSuffixes) {
  const { name, result, parameters } = command;
  const { role, zoneName } = classify(command, vendorSuffixes);
  if (role === 'State' || role === 'OwnHook') return `GPU_TRACER_KNOWN_COMMAND(${name}, k${role})`;
  if (result !== 'void') throw new Error(`${name} returns a ${result}, which no hook passes on.`);
  const signature = `void(${parameters.map((parameter) => plainType(name, parameter)).join(', ')})`;
  return `GPU_TRACER_HOOKED_COMMAND(${name}, k${role}, "${zoneName}", ${signature})`;
}

/** The text of each table, by its path. */
function generateTables(file) {
  const registry = new Registry(file);
  const { vendorSuffixes } = registry;
  const table = (name, legend, rows) => [
    path.join(FOLDER, name),
    [
      `// Made by scripts/registry/tables.js from vk.xml ${registry.version}, of the Khronos Group. Do not edit.`,
      `// ${legend}`,
      ...rows,
      '',
    ].join('\n'),
  ];
  return new Map([
    table(
      'commands.inc',
      "Each command's name and Role, and if the table hooks it, its zones' name and its parameters.",
      registry.commands().map((command) => commandRow(command, vendorSuffixes)),
    ),
    table(
      'device_structures.inc',
      'Each structure that may extend VkDeviceCreateInfo: its name, its sType and its size in bytes.',
      registry
        .structuresExtending('VkDeviceCreateInfo')
        .map(({ name, type, bytes }) => `GPU_TRACER_STRUCTURE(${name}, ${type}, ${bytes})`),
    ),
  ]);
}

if (require.main === module) {
  const file = process.argv[2] ?? fail('usage: node scripts/registry/tables.js PATH_OF_VK_XML');
  for (const [table, text] of generateTables(file)) {
    fs.writeFileSync(table, text);
    say(`wrote ${path.relative(root, table)}`);
  }
}

module.exports = { generateTables };
