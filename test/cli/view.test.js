const fs = require('node:fs');
const path = require('node:path');
const { setTimeout } = require('node:timers/promises');
const { pathToFileURL } = require('node:url');
const { writeKernelTrace } = require('../support/outputs/kernels');
const { dataOf } = require('../support/outputs/report');
const { runCli, temporaryDirectory } = require('../support/process');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const trace = writeKernelTrace(file('a b; $(c) #1.gputrace'));

/** Writes a program that stands in for a browser. Returns a function that resolves to its arguments. */
function standIn(name) {
  fs.writeFileSync(
    file(name),
    '#!/bin/sh\nprintf "%s\\n" "$@" > "$0.part" && /bin/mv "$0.part" "$0.args"\n',
    { mode: 0o755 },
  );
  return async () => {
    while (!fs.existsSync(file(`${name}.args`))) await setTimeout(20);
    return fs.readFileSync(file(`${name}.args`), 'utf8');
  };
}

test("it writes the report beside the trace, and gives its address to the system's opener", async () => {
  const opened = standIn('xdg-open');
  const url = pathToFileURL(`${trace}.html`).href;
  const { status, stderr } = await runCli(['view', trace], { env: { PATH: directory, BROWSER: '' } });
  expect({ status, stderr }).toEqual({ status: 0, stderr: `gpu-tracer: The report is at ${url}\n` });
  expect(await opened()).toBe(`${url}\n`);
  expect(dataOf(fs.readFileSync(`${trace}.html`, 'utf8')).commands).toEqual(['node app.js']);
});

test('it takes the flags of a report, and the browser from BROWSER', async () => {
  const opened = standIn('browser');
  await runCli(['view', trace, '--by=kernel', '--filter=blur', '-o', file('out')], {
    env: { BROWSER: file('browser') },
  });
  expect(await opened()).toBe(`${pathToFileURL(file('out'))}\n`);
  const { groupings, firstGrouping } = dataOf(fs.readFileSync(file('out'), 'utf8'));
  expect(groupings[firstGrouping].rows.map(({ name }) => name)).toEqual(['blur@b10b10b1']);
});

test('it says why it cannot open a report', async () => {
  const view = (...args) => runCli(['view', ...args], { env: { BROWSER: file('missing') } });
  const failure = (pattern) => ({ status: 2, stderr: expect.stringMatching(pattern) });
  expect(await view(trace)).toMatchObject(
    failure(/The report is at .*\n.*Cannot start a browser: .*set BROWSER/),
  );
  expect(await view()).toMatchObject(failure(/Name a trace/));
  expect(await view(file('none'))).toMatchObject(failure(/^gpu-tracer: Cannot read the trace .*\n$/));
  expect(fs.existsSync(file('none.html'))).toBe(false);
});
