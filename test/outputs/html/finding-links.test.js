// Follows every link of the HTML report's advice and findings, and holds what it lands on to their words.
const path = require('node:path');
const { gainText, messageText, placeText } = require('../../../dist/outputs/first-screen/advice-cells');
const { runCli, temporaryDirectory } = require('../../support/process');
const traces = require('./finding-traces');
const { SETUPS, useReportPage, writeFramesTrace } = require('./support');

const directory = temporaryDirectory();
const file = (name) => path.join(directory, name);
const TIME = String.raw`[\d.]+ [nµm]?s`;
const CAUSES =
  /^(uploading|reading back|compiling|allocating|JavaScript|garbage collection|tracing|unknown)$/;

/** The groups of a pattern, which the text must match. */
function groupsIn(text, pattern) {
  expect(text).toMatch(new RegExp(pattern));
  return new RegExp(pattern).exec(text).slice(1);
}

/**
 * What the selection must read, as "figure | name | details", after a click on the link `label` of a finding. `planted`
 * has what only the trace's author knows, such as which run is a row's median.
 */
function expectedParts(message, label, planted) {
  if (planted[label]) return [planted[label]];
  if (label.startsWith('Gap of ')) {
    const [text, figure, ms] = groupsIn(label, `^Gap of ((${TIME}) at (.*) ms)$`);
    expect(message).toContain(text);
    return [`${figure} | G`, { atMs: Number(ms) }];
  }
  if (label === 'First run') {
    const [name, figure] = groupsIn(message, `^"(.*)" took (${TIME}) the first time`);
    return [`${figure} | ${name} |`];
  }
  if (/^Frame \d+$/.test(label)) {
    const number = label.slice('Frame '.length);
    const figures = message.matchAll(`(${TIME}) \\(frame ${number}\\)|${label} took (${TIME})`);
    return [`| ${label} |`, ...[...figures].map((match) => match[1] ?? match[2])];
  }
  if (message.includes('more queues were busy')) return [`| ${label} |`];
  if (message.startsWith(label) && message.includes(' was busy for '))
    return [`| ${label}`, ...groupsIn(message, `was busy for ([\\d.]+% of ${TIME})`)];
  if (message.startsWith('The peak use')) return [`${groupsIn(message, ' was (.*?),')[0]} | ${label}`];
  if (CAUSES.test(label)) return ['| GPU idle |', `${label}: `];
  // A kernel, a call, a function, a line or a counter.
  expect(message).toContain(label);
  const [, name, line] = /^(.*) \((.*:\d+)\)$/.exec(label) ?? [];
  return line ? [`| ${name} `, `/${line} `] : [`| ${label} `];
}

describe('in Chromium', () => {
  const report = useReportPage(SETUPS[0]);

  /** What is selected. It fails unless that is in view. */
  async function readLanding() {
    const landing = `${await report.selected()} | ${await report.text('#selection .details')}`;
    const seen = [
      await report.showsOutline(),
      await report.isInSight('#timeline'),
      await report.isInSight('#selection'),
    ];
    expect([landing, seen]).toEqual([landing, [true, true, true]]);
    return landing;
  }

  /** Returns each link's text and where it leads. */
  async function followAdvice() {
    const landings = [];
    for (const [index, text] of (await report.texts('#advice .link')).entries()) {
      await report.click('#advice .link', '', index);
      landings.push(`${text} → ${await readLanding()}`);
    }
    return landings;
  }

  /** Returns the labels of the links. */
  async function followFindings(planted) {
    await report.click('#tabs button', 'Findings');
    const findings = await report.page.$$eval('.finding', (all) =>
      all.map((finding) => ({
        message: finding.querySelector('.message').textContent,
        labels: [...finding.querySelectorAll('.link')].map(({ textContent }) => textContent),
      })),
    );
    let [owner, clicked] = ['', 0];
    for (const { message, labels } of findings) {
      // These go on from the finding before them.
      if (!/^It sat idle|^Frame \d|went over the budget/.test(message))
        owner = /pid \d+/.exec(message)?.[0] ?? '';
      for (const label of labels) {
        if ((await report.texts('#findings')).length === 0) await report.click('#tabs button', 'Findings');
        await report.click('.finding .link', '', clicked++);
        const landing = await readLanding();
        const context = `"${label}" of "${message}" leads to "${landing}"`;
        const missing = [owner, ...expectedParts(message, label, planted)].filter((part) =>
          typeof part === 'string' ? !landing.includes(part) : !startsAt(landing, part.atMs),
        );
        expect({ context, missing }).toEqual({ context, missing: [] });
      }
    }
    return findings.flatMap(({ labels }) => labels);
  }

  /** A finding has three digits of a time. */
  function startsAt(landing, ms) {
    return Number(Number(/ at ([\d. ]+) ms/.exec(landing)[1].replace(' ', '')).toPrecision(3)) === ms;
  }

  test("it opens on the report's advice, in its order and the terminal's words", async () => {
    const trace = traces.writeWasteTrace(file('list'));
    const { advice } = JSON.parse((await runCli(['report', trace, '--format=json'])).stdout);
    await report.open(trace);
    expect(advice).toHaveLength(6);
    expect(await report.texts('#advice :is(.gain, .message, .remedy, .place)')).toEqual(
      advice.flatMap((each) => [gainText(each), messageText(each), each.remedy, placeText(each)]),
    );
    expect([await report.isInSight('#advice'), await report.isInSight('#timeline')]).toEqual([true, true]);
  });

  test.each([
    {
      name: 'frames',
      write: writeFramesTrace,
      planted: { 'GPU work': '2.50 ms | blur' },
      advice: [
        /^blur .* → 2\.50 ms \| blur /,
        /prepare → about 12\.0 ms \| prepare /,
        /^app\.js:7 → .* \| prepare .*app\.js:7 /,
        /^upload.* → 6\.50 ms \| GPU idle \| uploading/,
      ],
      labels: [
        'blur',
        'uploading',
        'prepare (app.js:7)',
        'main',
        'Gap of 12.0 ms at 34.0 ms',
        'Frame 3',
        'heap 0',
      ],
    },
    {
      name: 'three processes',
      write: traces.writeProcessesTrace,
      planted: { 'GPU work': '1.00 ms | blur', 'Largest gap': '6.75 ms | GPU idle | uploading: 100%' },
      advice: [
        /^upload.* → 6\.75 ms \| GPU idle \| uploading/,
        /^blur .* → 1\.00 ms \| blur /,
        /memory.* → 48\.0 MiB \| heap 0 .*pid 101/,
      ],
      labels: ['writeBuffer', 'First run', 'main', 'Frame 1', 'heap 0'],
    },
    {
      name: 'samples',
      write: traces.writeScriptTrace,
      planted: { 'GPU work': '40.0 ms | blur', 'Largest gap': '60.0 ms | GPU idle | JavaScript' },
      advice: [
        /app\.mjs:15 → about 30\.0 ms \| app\.mjs:15 /,
        /^app\.mjs:15 → about 30\.0 ms \| app\.mjs:15 /,
        /^blur .* → 40\.0 ms \| blur /,
      ],
      labels: ['app.mjs:15', 'load (a.mjs:4)', 'garbage collection', 'tracing'],
    },
    {
      name: 'queues and copies',
      write: traces.writeQueuesTrace,
      planted: {
        'GPU work': '| blur',
        'Largest gap': '42.9 ms | GPU idle | compiling',
        uploading: '9.00 ms | copyBuffer',
        'reading back': '3.00 ms | copyBuffer',
        'copyBuffer from the host': '9.00 ms | copyBuffer',
        'copyBuffer to the host': '3.00 ms | copyBuffer',
      },
      advice: [
        /^compil.* → 42\.9 ms \| GPU idle \| compiling/,
        /^app\.mjs:22 → 42\.9 ms \| createComputePipeline .*app\.mjs:22 /,
        /^upload.* → 9\.00 ms \| copyBuffer /,
        /^allocat.* → 8\.34 ms \| GPU idle \| allocating/,
        /^blur .* → .* \| blur /,
      ],
      labels: [
        'createComputePipeline',
        'Gap of 42.9 ms at 13.0 ms',
        'Gap of 8.34 ms at 57.0 ms',
        'copyBuffer to the host',
        'side 2',
      ],
    },
    {
      name: 'work on a software driver',
      write: (file) => traces.writeSoftwareTrace(file, 40),
      planted: { 'GPU work': '5.00 ms | blur', compiling: '40.0 ms | setup' },
      advice: [/^compil.*setup.* → 40\.0 ms \| setup /, /^blur .* → 5\.00 ms \| blur /],
      labels: ['blur', 'compiling'],
    },
    {
      name: 'compiling in first runs',
      write: (file) => traces.writeSoftwareTrace(file, 400),
      planted: { 'GPU work': '5.00 ms | blur', compiling: '400 ms | setup', setup: '400 ms | setup' },
      advice: [/^compil.*setup.* → 400 ms \| setup /, /^blur .* → 5\.00 ms \| blur /],
      labels: ['setup'],
    },
    {
      name: 'waste',
      write: traces.writeWasteTrace,
      planted: { 'GPU work': '1.00 ms | blur' },
      advice: [
        /^blur .*workgroups.* → 1\.00 ms \| blur /,
        /^app\.mjs:20 → .* \| first dispatch .*"blur" .*app\.mjs:20 /,
        /round trips.* → .* \| mapAsync .*"result" .*app\.mjs:25 /,
        /^app\.mjs:25 → .* \| mapAsync .*app\.mjs:25 /,
        /pipelines.* → .* \| createComputePipeline .*"blur" .*app\.mjs:10 /,
        /^app\.mjs:10 → .* \| createComputePipeline .*app\.mjs:10 /,
        /dispatches.* → 10\.0 µs \| add /,
        /^app\.mjs:20 → .* \| first dispatch .*"add" .*app\.mjs:20 /,
        /"lut".* → .* \| writeBuffer .*"lut" .*app\.mjs:12 /,
        /^app\.mjs:12 → .* \| writeBuffer .*app\.mjs:12 /,
        /"image #".* → .* \| createBuffer .*"image \d+" .*app\.mjs:5 /,
        /^app\.mjs:5 → .* \| createBuffer .*"image \d+" .*app\.mjs:5 /,
      ],
      labels: ['blur', 'compiling'],
    },
    {
      name: 'short zones',
      write: traces.writeShortZonesTrace,
      planted: {
        tiny: '2.00 µs | tiny',
        'GPU work': '2.00 µs | tiny',
        'Largest gap': '998 µs | GPU idle | reading back',
      },
      advice: [
        /in mapAsync → 998 µs \| GPU idle .* chiefly in mapAsync /,
        /^app\.mjs:48 → 998 µs \| mapAsync .*app\.mjs:48 /,
      ],
      labels: ['mapAsync', 'tiny'],
    },
  ])(
    'every link lands on what its text names, in view: $name',
    async ({ name, write, planted, labels, advice }) => {
      await report.open(write(file(name)), { frameBudgetNs: 20e6 });
      expect(await followAdvice()).toEqual(advice.map((pattern) => expect.stringMatching(pattern)));
      expect(await followFindings(planted)).toEqual(expect.arrayContaining(labels));
    },
  );
});
