// WebGL on the second software driver: Chromium's ANGLE on conda-forge's lavapipe.
const { condaLavapipe } = require('../support/drivers');
const { readsPlantedRatio } = require('../support/webgl/ratio-suite');
const { useWebglPages } = require('../support/webgl/run');

const { traced } = useWebglPages();

async function onLavapipe(call) {
  const flags = ['--browser-arg=--use-angle=vulkan', '--browser-arg=--ignore-gpu-blocklist'];
  const run = await traced(call, { flags, env: condaLavapipe() });
  expect(run.stderr).toContain('software (llvmpipe');
  return run;
}

readsPlantedRatio(onLavapipe);
