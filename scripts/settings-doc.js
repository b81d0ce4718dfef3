// Writes the table of settings into docs/reference/run.md. Run it after a change to lib/cli/settings/table.ts and a build.
const fs = require('node:fs');
const path = require('node:path');
const { ENTRIES, flagOf, variableOf } = require('../dist/cli/settings/table');

const PAGE = path.join(__dirname, '../docs/reference/run.md');

function settingsRows() {
  const code = (text) => (text ? `\`${text}\`` : 'none');
  const rows = ENTRIES.map(([key, { value, optional, short, help, default: usual }]) => {
    const flag = `${short ? `-${short}, ` : ''}--${flagOf(key)}${optional ? `[=${value}]` : value ? ` ${value}` : ''}`;
    return `| ${[flag, variableOf(key), key, usual].map(code).join(' | ')} | ${help} |\n`;
  });
  return rows.join('');
}

async function write() {
  const prettier = require('prettier');
  const page = fs
    .readFileSync(PAGE, 'utf8')
    .replace(/^(\| Flag .*\n.*\n)(\|.*\n)*/m, (_, heading) => heading + settingsRows());
  fs.writeFileSync(
    PAGE,
    await prettier.format(page, { ...(await prettier.resolveConfig(PAGE)), filepath: PAGE }),
  );
}

if (require.main === module) write();

module.exports = { PAGE, settingsRows };
