// The lint rule that keeps the includes of native/ going one way.
const fs = require('node:fs');
const path = require('node:path');
const { root, runNode, temporaryDirectory } = require('../support/process');

const script = path.join(root, 'scripts/check-includes.js');
const directory = temporaryDirectory();

function check(file, line) {
  const native = fs.mkdtempSync(path.join(directory, 'native-'));
  fs.mkdirSync(path.dirname(path.join(native, file)), { recursive: true });
  fs.writeFileSync(path.join(native, file), `#include <vector>\n${line}\n`);
  return runNode([script, native]);
}

test.each([
  ['trace/a.cc', '#include "session/session.h"'],
  ['trace/a.cc', '#include "trace/../session/session.h"'],
  ['trace/a.h', '#include <vulkan/vulkan_core.h>'],
  ['session/a.h', '#include "vulkan/device.h"'],
  ['session/a.h', '#include "include/gpu_tracer.h"'],
  ['vulkan/a.cc', '#include "vulkan/layer/objects.h"'],
  ['addon/a.cc', '#include "session/session.h"'],
])('%s may not have %s', async (file, line) => {
  expect(await check(file, line)).toMatchObject({ status: 1, stderr: expect.stringContaining(`${file}:2:`) });
});

test('an include of a lower folder passes, and a folder with no rule does not', async () => {
  expect(await check('vulkan/layer/a.cc', '#include "trace/names.h"')).toMatchObject({
    status: 0,
    stderr: '',
  });
  expect(await check('metal/a.cc', '')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no entry'),
  });
});
