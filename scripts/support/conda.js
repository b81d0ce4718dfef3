// Installs conda-forge's packages, through micromamba, into the user's cache.
const fs = require('node:fs');
const path = require('node:path');
const { condaPrefix } = require('../../test/support/drivers');
const { fail, run, say, succeeds } = require('./shell');

/** What is fetched once, and shared by all checkouts. */
const cache = path.dirname(condaPrefix);

/** Makes sure that the environment `name` holds `packages`, and returns its folder. */
function condaEnvironment(name, packages, flags = []) {
  const prefix = path.join(cache, name);
  const records = path.join(prefix, 'conda-meta');
  const installed = fs.existsSync(records) ? fs.readdirSync(records) : undefined;
  const has = (spec) => {
    const [wanted, version = ''] = spec.split('=');
    return installed?.some(
      (file) => file.replace(/(-[^-]+){2}$/, '') === wanted && file.startsWith(`${wanted}-${version}`),
    );
  };
  if (packages.every(has)) return prefix;
  if (!succeeds('micromamba', ['--version']))
    fail(`micromamba is needed, to install ${packages.join(', ')}.`);
  say(`installing from conda-forge into ${prefix}: ${packages.join(', ')}`);
  const verb = installed ? 'install' : 'create';
  run('micromamba', [verb, '-y', '-q', '-p', prefix, '-c', 'conda-forge', ...flags, ...packages]);
  return prefix;
}

module.exports = { cache, condaEnvironment };
