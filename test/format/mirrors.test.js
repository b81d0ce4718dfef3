// The numbers that C++ and TypeScript both define. The C++ compiler checks each of TypeScript's against its own.
const fs = require('node:fs');
const path = require('node:path');
const ts = require('typescript');
const { root, run } = require('../support/process');

/** What a module exports, with its const enums, which dist/ leaves out. */
function load(file) {
  const compilerOptions = { module: 'commonjs', preserveConstEnums: true };
  const { outputText } = ts.transpileModule(fs.readFileSync(path.join(root, file), 'utf8'), {
    compilerOptions,
  });
  const exports = {};
  new Function('exports', outputText)(exports);
  return exports;
}

const records = load('lib/format/records.ts');
const { Status } = load('lib/sources/common/session.ts');

/** The [name, value] of each member of an enum, or of each entry of a list of names. */
const membersOf = (definition) =>
  Array.isArray(definition)
    ? definition.map((name, index) => [name[0].toUpperCase() + name.slice(1), index])
    : Object.entries(definition).filter(([, value]) => typeof value === 'number');

/** The switch does not compile if C++ has a member that TypeScript lacks. */
function sameEnum(name, definition, index) {
  const members = membersOf(definition);
  return `
    ${members.map(([member, value]) => `static_assert(int(${name}::k${member}) == ${value});`).join('\n')}
    void check${index}(${name} value) {
      switch (value) { ${members.map(([member]) => `case ${name}::k${member}:`).join(' ')} break; }
    }`;
}

function compile(enums, constants = []) {
  const input = `
    #include "counters/sensors.h"
    #include "session/addon_api.h"
    #include "trace/format.h"
    using namespace gpu_tracer;
    ${enums.map(([name, definition], index) => sameEnum(name, definition, index)).join('\n')}
    ${constants.map(([name, value]) => `static_assert(${name} == ${value});`).join('\n')}`;
  const flags = ['-std=c++17', '-fsyntax-only', '-Werror=switch', `-I${path.join(root, 'native')}`];
  return run('c++', [...flags, '-xc++', '-'], { input });
}

test('C++ and TypeScript give every name the same number', async () => {
  const enums = [
    ...['RecordType', 'AttributeType', 'AttributeKey', 'Activity', 'SkipReason', 'Kind', 'DropReason'].map(
      (name) => [name, records[name]],
    ),
    ['Kind', records.KINDS],
    ['Detail', records.DETAILS],
    ['ResetMethod', records.RESET_METHODS],
    ['FrameSource', records.FRAME_SOURCES],
    ['counters::Metric', [...records.COUNTERS, 'metricCount']],
    ['api::Status', Status],
  ];
  const constants = [
    ...membersOf(records.EventBits).map(([name, value]) => [`kEvent${name}`, value]),
    ['kFormatVersion', records.FORMAT_VERSION],
    ['kChunkHeaderBytes', records.CHUNK_HEADER_BYTES],
    ['kRecordHeaderBytes', records.RECORD_HEADER_BYTES],
    ['kAttributeTypeBits', records.ATTRIBUTE_TYPE_BITS],
    ['kMaxTextBytes', records.MAX_TEXT_BYTES],
    ['kMaxNames', records.MAX_NAMES],
  ];
  expect(await compile(enums, constants)).toMatchObject({ status: 0, stderr: '' });
});

test.each([
  ['is missing', records.DETAILS.slice(0, -1), /kDraw.* not handled/],
  ['has moved', records.DETAILS.toReversed(), /static assertion failed/],
])('the comparison fails if a member %s', async (_, details, message) => {
  expect(await compile([['Detail', details]])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(message),
  });
});
