// Counts many kernels on one capture, in one replay, and prints what it finds as JSON.
//   node count-each.js FOLDER < KERNELS.json
const fs = require('node:fs');
const { DEFAULT_TOLERANCE } = require('../../../dist/analysis/agreement');
const { diagnose } = require('../../../dist/analysis/limits/limits');
const { readCapture } = require('../../../dist/capture/folder');
const { findWebGpuPackage } = require('../../../dist/cli/webgpu-package');
const { count } = require('../../../dist/replay/count');
const { runExperiments } = require('../../../dist/replay/experiments');
const { nodeHost } = require('../../../dist/replay/hosts/node-host');
const { Replay } = require('../../../dist/replay/replay');

async function main(folder) {
  const { capture } = readCapture(folder);
  const replay = new Replay(nodeHost(findWebGpuPackage(), []), { folder, capture });
  const found = {};
  for (const [name, { wgsl, experiments }] of Object.entries(JSON.parse(fs.readFileSync(0, 'utf8')))) {
    try {
      // Each is the original of a capture of its own, so that the counting copy's outputs are checked against it.
      replay.use({
        folder: `${folder}/${'./'.repeat(Object.keys(found).length)}`,
        capture: { ...capture, wgsl },
      });
      const { kernel, original } = replay;
      const { profile, agreement } = await count(replay, kernel, { isChecked: true });
      const { workgroups, invocations } = kernel;
      const { limits } = diagnose(
        { workgroups, workgroupSize: invocations / workgroups, profile, textureBytes: 0 },
        wgsl,
      );
      found[name] = { ...profile, outputs: agreement.level, limits, warnings: [] };
      if (!experiments) continue;
      await replay.check(original, DEFAULT_TOLERANCE);
      const [timing] = await replay.time([original], 10);
      Object.assign(found[name], await runExperiments(replay, kernel, profile, timing, found[name].warnings));
    } catch (error) {
      found[name] = { error: error.message };
    }
  }
  await replay.close();
  console.log(JSON.stringify(found));
}

main(process.argv[2]);
