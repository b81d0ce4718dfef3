// Unpacks Debian's packages for another architecture. apt keeps a state of its own for that, so the system's is
// not touched.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { cache } = require('./conda');
const { fail, run, say } = require('./shell');

function mirror() {
  const args = ['indextargets', '--format', '$(REPO_URI)', 'Label: Debian'];
  const [first] = execFileSync('apt-get', args, { encoding: 'utf8' }).split('\n');
  return first || fail('apt knows no Debian mirror. Run `sudo apt-get update`.');
}

/** The folder that holds `packages` and all that they depend on. */
function debianTree(suite, architecture, packages) {
  const folder = path.join(cache, `${suite}-${architecture}`);
  if (fs.existsSync(folder)) return folder;
  say(`unpacking from Debian into ${folder}: ${packages.join(', ')}`);
  const state = `${folder}.partial`;
  const inState = (name) => path.join(state, name);
  fs.rmSync(state, { recursive: true, force: true });
  for (const name of ['lists/partial', 'archives/partial', 'tree'])
    fs.mkdirSync(inState(name), { recursive: true });
  const keyring = '/usr/share/keyrings/debian-archive-keyring.gpg';
  fs.writeFileSync(inState('sources.list'), `deb [signed-by=${keyring}] ${mirror()} ${suite} main\n`);
  fs.writeFileSync(inState('status'), '');
  const options = Object.entries({
    'Dir::State': state,
    'Dir::State::status': inState('status'),
    'Dir::Cache': state,
    'Dir::Etc::sourcelist': inState('sources.list'),
    'Dir::Etc::sourceparts': '-',
    'Acquire::Retries': 3,
    'APT::Architecture': architecture,
    'APT::Architectures': architecture,
  }).flatMap(([key, value]) => ['-o', `${key}=${value}`]);
  run('apt-get', ['-qq', ...options, 'update']);
  run('apt-get', ['-qq', ...options, 'install', '--download-only', '--no-install-recommends', ...packages]);

  for (const name of fs.readdirSync(inState('archives')).filter((each) => each.endsWith('.deb'))) {
    run('dpkg-deb', ['--extract', inState(`archives/${name}`), inState('tree')]);
  }
  fs.symlinkSync('usr/lib', inState('tree/lib'));
  fs.renameSync(inState('tree'), folder);
  fs.rmSync(state, { recursive: true });
  return folder;
}

module.exports = { debianTree };
