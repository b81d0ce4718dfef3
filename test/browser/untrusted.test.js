// A page can send anything in the recorder's place, and can put secrets into any label.
const fs = require('node:fs');
const { withoutSecrets } = require('../../dist/browser/urls');
const { endRecord, processRecord, warningRecord } = require('../../dist/format/trace-records');
const { tracePage } = require('../support/pages/run');
const { PAGES, useSite, workingPage } = require('../support/pages/site');

const SECRET = 'not-a-real-token';
const base64 = (...records) => Buffer.concat(records).toString('base64');
const introduction = (command) =>
  processRecord({ pid: 1, command, host: 'made up', showsHost: true }, 0, [['endOfRun', 1]]);

const sending = (code) =>
  workingPage(`
    const { send } = globalThis[Symbol.for('gpu-tracer.page.1')].current;
    const say = (sender, records) => send(JSON.stringify({ sender, records, pendingZones: 0 }));
    await work('before');
    ${code};
    await new Promise((done) => setTimeout(done, 500));
    await work('after')`);

const urlOf = useSite(PAGES, {
  garbage: sending(`
    for (const text of ['', 'null', '[]', '{"sender":-1}', '{"sender":1,"records":1,"pendingZones":0}']) send(text);
    say(1, '${base64(introduction('cut'))}');
    say(1, '${base64(warningRecord('a record that is cut short').subarray(0, 20))}');
    say(2, '${base64(introduction('ending'))}');
    say(2, '${base64(endRecord(0))}');
    say(3, '${base64(warningRecord('it belongs to no process'))}');
    say(4, '${base64(introduction('chatty'), ...Array.from({ length: 1000 }, (_, i) => warningRecord(`chatter ${i}`)))}')`),
  flood: sending(`say(1, '${base64(introduction('flood'))}'); say(1, 'A'.repeat(65e6))`),
  labels: workingPage(
    `await work('texture https://me:${SECRET}@cdn.invalid/a.png?key=${SECRET}#${SECRET} and b.png?key=${SECRET}')`,
  ),
});

test("what is not a page's record is refused, and costs no other document its trace", async () => {
  const run = await tracePage(urlOf('garbage'));
  const { kernels, warnings, complete } = await run.read();
  expect([run.status, kernels, complete]).toEqual([0, ['before', 'after'], true]);
  expect(warnings.filter((text) => !text.startsWith('chatter'))).toEqual(
    ['cut', 'ending'].map(
      (url) => `The rest of the page ${url} is left out, because it sent something other than records.`,
    ),
  );
  expect(warnings).toHaveLength(2 + 32);
  expect(fs.readFileSync(run.trace, 'latin1')).not.toContain('made up');
});

test('so is more than the limit on the rate', async () => {
  const { kernels, warnings } = await (await tracePage(urlOf('flood'))).read();
  expect([kernels, warnings]).toEqual([
    ['before', 'after'],
    [expect.stringContaining('it sent more than 32 MB a second')],
  ]);
});

test("a trace has no credentials, query or fragment of the page's URL, or of one in a label", async () => {
  const run = await tracePage(`${urlOf('labels').replace('//', `//me:${SECRET}@`)}?key=${SECRET}#${SECRET}`, {
    flags: ['--stacks', '--cpu'],
  });
  expect((await run.read()).kernels).toEqual(['texture https://cdn.invalid/a.png and b.png']);
  expect(fs.readFileSync(run.trace, 'latin1') + run.stderr).not.toContain(SECRET);
});

test.each([
  ['blob:https://a.invalid/1234#part', 'blob:https://a.invalid/1234'],
  ['(wss://a:b@c@d.invalid/e?f)', '(wss://d.invalid/e)'],
  ['Texture2D_http://a:b@c.invalid/t.png?d#e_wmips', 'Texture2D_http://c.invalid/t.png'],
  ['Texture2D_/maps/t.png?1234 and u.ktx2#1234', 'Texture2D_/maps/t.png and u.ktx2'],
  ['https://a.invalid/b;session=1234/c.js;key=1', 'https://a.invalid/b/c.js'],
  ['data:text/javascript;base64,c2VjcmV0 failed', 'data: failed'],
  ['is it ready? pass #3, a ? b : c', 'is it ready? pass #3, a ? b : c'],
])('%s is shown as %s', (text, shown) => {
  expect(withoutSecrets(text)).toBe(shown);
});
