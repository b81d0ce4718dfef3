// The unchanged llama.cpp client under `gpu-tracer run`, on whichever driver is given.
const path = require('node:path');
const { readTrace } = require('../..');
const { validationErrors } = require('./drivers');
const { root, runCli, runNode, temporaryDirectory } = require('./process');

const clients = path.join(root, 'examples/clients');
const CLIENT = path.join(clients, 'llama-app.mjs');

/** `driver()` and `validation()` return the environments that select them. Without the second, nothing is validated. */
function llamaSuite(driver, validation = () => ({})) {
  const directory = temporaryDirectory();
  const [MODEL, trace] = ['tiny.gguf', 'llama.gputrace'].map((file) => path.join(directory, file));
  const tokens = ({ stdout }) => /^ok: .*tokens=(.+)$/m.exec(stdout)?.[1];
  const errors = ({ stdout, stderr }) => validationErrors(stdout + stderr);
  let [env, plain, traced, report] = [];

  // A software driver takes many seconds to compile these shaders, so these two runs serve most tests.
  beforeAll(async () => {
    await runNode([path.join(clients, 'make-gguf.mjs'), MODEL]);
    env = {
      ...driver(),
      ...validation(),
      MODEL,
      GGML_VK_VISIBLE_DEVICES: '0',
      GGML_VK_PERF_LOGGER: '1',
    };
    // `run` turns the markers on, and the baseline must make the same calls.
    plain = await runNode(CLIENT, { env: { ...env, GGML_VK_DEBUG_MARKERS: '1' } });
    traced = await runCli(['run', '-o', trace, '--', process.execPath, CLIENT], { env });
    report = JSON.parse((await runCli(['report', '--format', 'json', trace])).stdout);
  }, 360_000);

  test('llama.cpp gives the same tokens, and no new validation error', () => {
    expect([plain.status, traced.status]).toEqual([0, 0]);
    expect(tokens(plain).split(',')).toHaveLength(8);
    expect(tokens(traced)).toBe(tokens(plain));
    expect(errors(traced).filter((id) => !errors(plain).includes(id))).toEqual([]);
  });

  test('every dispatch is named by its kernel', () => {
    const names = report.zones.filter(({ kind }) => kind === 'dispatch').map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining([expect.stringMatching(/^mul_mat_vec/), 'swiglu_f32']));
    expect(names.filter((name) => /^(main|shader_|\()/.test(name))).toEqual([]);
    expect(report).toMatchObject({ dropped: 0, complete: true, warnings: [], processes: [{}] });
    expect(traced.stderr).toMatch(/^mul_mat\w+ +dispatch +\d+ /m);
  });

  test('its threads explain their own time, although they run no JavaScript', () => {
    const { spanNs, timesNs } = report.findings.find(({ type }) => type === 'causes');
    expect(Math.min(timesNs.recording, timesNs.cpu, timesNs.waiting)).toBeGreaterThan(0);
    // A software driver competes with the program for cores, so its work may be slow to start.
    expect(timesNs.unknown / spanNs).toBeLessThan(
      report.findings.some(({ message }) => message.includes('software driver')) ? 0.5 : 0.1,
    );
  });

  test('with a limit on the overhead it gives the same tokens and the same counts, from fewer timestamps', async () => {
    const output = path.join(directory, 'limited.gputrace');
    const ended = await runCli(['run', '--overhead=0.01', '-o', output, '--', process.execPath, CLIENT], {
      env,
    });
    expect(tokens(ended)).toBe(tokens(plain));
    expect(errors(ended).filter((id) => !errors(plain).includes(id))).toEqual([]);
    const limited = JSON.parse((await runCli(['report', '--format', 'json', output])).stdout);
    const counts = ({ zones }) => zones.map(({ kind, name, count }) => `${kind} ${name} ${count}`).sort();
    expect(counts(limited)).toEqual(counts(report));
    expect(limited.cost.timestamps).toBeLessThan(report.cost.timestamps);
    expect(limited.zones.filter(({ kind, timed }) => kind === 'dispatch' && timed === 0)).toEqual([]);
  }, 360_000);

  test("--by zone names the graph's nodes, and not the labels that repeat a kernel", async () => {
    const { stdout } = await runCli(['report', '--by', 'zone', '--format', 'json', trace]);
    const names = JSON.parse(stdout).zones.map(({ name }) => name);
    expect(names).toContain('MUL_MAT Qcur-0');
    expect(names.filter((name) => /\(\d+,\d+,\d+\)$/.test(name))).toEqual([]);
  });

  test("the total agrees with llama.cpp's own logger", async () => {
    const logged = [...traced.stderr.matchAll(/^Total time: ([\d.e+]+) us/gm)].map(
      (match) => match[1] * 1000,
    );
    const graphs = [];
    for await (const batch of readTrace(trace)) {
      graphs.push(...[...batch].filter(({ name }) => name === 'ggml_backend_vk_graph_compute'));
    }
    expect([logged.length, graphs.length]).toEqual([8, 8]);
    // The logger also counts the time in which the GPU waits for a graph's next submit, as durationNs does.
    const ratios = graphs.map((graph, i) => graph.durationNs / logged[i]).sort((a, b) => a - b);
    expect(ratios[4]).toBeGreaterThan(0.95);
    expect(ratios[4]).toBeLessThan(1.1);
    const kernelsNs = report.zones.reduce((sum, row) => sum + (row.kind === 'dispatch' ? row.totalNs : 0), 0);
    expect(kernelsNs).toBeLessThan(logged.reduce((sum, ns) => sum + ns));
    expect(kernelsNs).toBeGreaterThan(0.8 * graphs.reduce((sum, graph) => sum + graph.busyNs, 0));
  });
}

module.exports = { llamaSuite };
