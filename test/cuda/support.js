const fs = require('node:fs');
const path = require('node:path');
const { standInFolder } = require('./folders');

const cuptiOf = (major) => path.join(standInFolder(major), `toolkit/lib64/libcupti.so.${major}`);

/**
 * The environment of a machine with the stand-in driver, and a toolkit that has the stand-in CUPTI. `faults` are those
 * of stand-in/cupti.cc and pm_sampling.cc, such as `{ DROP: 2 }`.
 */
function standIn(major = 13, faults = {}) {
  if (!fs.existsSync(cuptiOf(major)))
    throw new Error('The stand-ins are not built. Run `npm run test:cuda`.');
  return {
    LD_LIBRARY_PATH: standInFolder(major),
    CUDA_HOME: path.join(standInFolder(major), 'toolkit'),
    ...Object.fromEntries(
      Object.entries(faults).map(([name, value]) => [`CUPTI_STAND_IN_${name}`, `${value}`]),
    ),
  };
}

module.exports = { cuptiOf, standIn };
