// The project of a reader who tries an example: the package by its name, and the files that the manual speaks of.
const fs = require('node:fs');
const path = require('node:path');
const { swiftShader } = require('../../support/drivers');
const { capture } = require('../../support/outputs/tracy-viewer');
const { cli, root, start } = require('../../support/process');

const LINKS = {
  'node_modules/gpu-tracer': root,
  'node_modules/.bin/gpu-tracer': cli,
  'node_modules/@opentelemetry': path.join(root, 'node_modules/@opentelemetry'),
  'node_modules/tinybench': path.join(root, 'node_modules/tinybench'),
  'node_modules/webgpu': path.join(root, 'examples/node_modules/webgpu'),
  // Each "after" is its "before", so that diff finds nothing slower however busy the machine is.
  'after.json': 'before.json',
  'after.gputrace': 'before.gputrace',
  'after-2.gputrace': 'before-2.gputrace',
  'before-2.gputrace': path.join(root, 'test/fixtures/v2.gputrace'),
  'before.gputrace': path.join(root, 'test/fixtures/v1.gputrace'),
};

/** Makes one in a new folder under `parent`. Its own files are those of test/docs/project. `links` adds to LINKS. */
function createProject(parent, links = {}) {
  const folder = fs.mkdtempSync(path.join(parent, 'project-'));
  fs.cpSync(path.join(__dirname, '../project'), folder, { recursive: true });
  fs.mkdirSync(path.join(folder, 'node_modules/.bin'), { recursive: true });
  // npm does this when it installs.
  fs.chmodSync(cli, 0o755);
  for (const [link, target] of Object.entries({ ...LINKS, ...links }))
    fs.symlinkSync(target, path.join(folder, link));

  const env = {
    ...swiftShader(),
    PATH: [path.join(folder, 'node_modules/.bin'), path.dirname(process.execPath), process.env.PATH].join(
      path.delimiter,
    ),
    TRACY_PORT: '0',
    // npx must find the package here, and never ask a registry.
    npm_config_offline: 'true',
    npm_config_local_prefix: undefined,
  };

  return {
    folder,
    write: (file, text) => fs.writeFileSync(path.join(folder, file), text),

    /** Runs a command to its end. If it waits for a Tracy viewer, one comes. */
    async run(command, ...args) {
      const { done, waitFor } = start(command, args, { cwd: folder, env });
      const viewed = waitFor(/Waiting until a Tracy viewer .*:(\d+)\./).then(
        ([, port]) => capture(Number(port)),
        () => undefined,
      );
      const [ended] = await Promise.all([done, viewed]);
      return ended;
    },
  };
}

module.exports = { createProject };
