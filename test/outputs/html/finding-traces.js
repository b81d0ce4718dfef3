// Traces that between them have every kind of finding, and a near miss for each link: the same name in another process,
// file, line or direction. Times are in milliseconds.
const { ACTIVITY, HostTrace, ns } = require('../../support/outputs/host-trace');
const { writeTrace } = require('../../support/outputs/trace-writer');

/** Two processes with the same names. The first run of each is slow, and a third's is not. */
function writeProcessesTrace(file) {
  return writeTrace(file, (addProcess) => {
    [1, 30, 41].forEach((firstMs, i) => {
      const app = addProcess({ pid: 101 + i });
      const host = new HostTrace(app);
      let at = 3 * i;
      for (let run = 0; run < 12; run++) {
        const ms = run === 0 ? firstMs : 1;
        app.frame(ns(at));
        app.counter('heap 0', 'B', ns(at), (i + 1) * (run + 1) * 2 ** 22, { budget: 2 ** 32 });
        host.work(at, at + ms, { groups: [1, 1, 1] });
        const waitMs = 2 + i + ((run * 5) % 12) / 4;
        host.span('upload', at + ms, at + ms + waitMs, { name: 'writeBuffer' });
        at += ms + waitMs;
      }
    });
  });
}

/** JavaScript keeps the GPU waiting: mostly line 15 of the top level, and two functions of one name. */
function writeScriptTrace(file) {
  return writeTrace(file, (addProcess) => {
    const app = addProcess();
    const host = new HostTrace(app);
    // These push the JavaScript track out of sight.
    for (let i = 0; i < 12; i++) app.counter(`sensor ${i}`, 'W', 0, 1);
    const top = ' /app/app.mjs:1';
    for (let at = 0; at < 400; at += 100) {
      host.work(at, at + 40).span('script', at, at + 40, { stack: [top], line: 9 });
      host.span('script', at + 40, at + 70, { stack: [top], line: 15 });
      host.span('script', at + 70, at + 85, { stack: [top, 'load /app/a.mjs:3'], line: 4 });
      host.span('script', at + 85, at + 93, { stack: [top, 'load /app/b.mjs:3'] });
      host.span('gc', at + 93, at + 95).span('tracer', at + 95, at + 100);
    }
    host.work(400, 401);
  });
}

/** Six queues, copies of one name in both directions, and a longest gap that lies between two queues' work. */
function writeQueuesTrace(file) {
  return writeTrace(file, (addProcess) => {
    const host = new HostTrace(addProcess());
    const copy = (activity) => ({
      name: 'copyBuffer',
      kind: 'copy',
      attributes: { bytes: 2 ** 24, activity },
    });
    host
      .work(0, 9, { queue: 'transfer', ...copy(ACTIVITY.upload) })
      .work(10, 13, { queue: 'transfer', ...copy(ACTIVITY.readback) });
    host.span('compile', 13, 55.9, { name: 'createComputePipeline', stack: ['build /app/app.mjs:22'] });
    host.work(55.9, 57).span('allocate', 57, 65.34, { name: 'createBuffer' }).work(65.34, 67);
    for (let i = 0; i < 4; i++) host.work(67, 67.1 + i / 10, { queue: `side ${i}` });
  });
}

/** On a software driver, the first run makes "setup" the table's first row. "blur" has more work of its own. */
function writeSoftwareTrace(file, firstMs) {
  return writeTrace(file, (addProcess) => {
    const app = addProcess({ traits: { software: 1, compilesAtFirstRun: 1 } });
    const host = new HostTrace(app);
    app.kernel(1, '11111111aaaaaaaa', {});
    app.kernel(2, '22222222aaaaaaaa', {});
    host.work(0, firstMs, { name: 'setup', kernel: 1 });
    for (let at = firstMs; at < firstMs + 60; at += 10) {
      host.work(at, at + 5, { name: 'blur', kernel: 2 }).work(at + 5, at + 9, { name: 'sharpen' });
      host.work(at + 9, at + 10, { name: 'setup', kernel: 1 });
    }
  });
}

/** Most zones are too short to time well, though not the first. */
function writeShortZonesTrace(file) {
  return writeTrace(file, (addProcess) => {
    const host = new HostTrace(addProcess());
    for (let at = 0; at < 30; at++) {
      const end = at + (at === 0 ? 0.1 : 0.002);
      host
        .work(at, end, { name: 'tiny' })
        .span('wait', end, at + 1, { name: 'mapAsync', stack: ['read /app/app.mjs:48'] });
    }
  });
}

/** The numbers of docs/reference/trace-format.md. */
const [CREATE, DESTROY, WRITE, READ, SUBMIT, LAUNCH] = [0, 1, 3, 4, 6, 7];
const [BUFFER, MODULE, PIPELINE] = [0, 2, 3];

/** Every kind of waste. Line 10 builds a module and a pipeline, and a helper in line 5 makes all buffers. */
function writeWasteTrace(file) {
  return writeTrace(file, (addProcess) => {
    const app = addProcess();
    const host = new HostTrace(app);
    app.kernel(1, '11111111aaaaaaaa', { workgroupSize: '1,1,1' });
    app.kernel(2, '22222222aaaaaaaa', { workgroupSize: '64,1,1' });
    let at = 0;
    const call = (activity, ms, name, line, use) =>
      host.span(activity, at, (at += ms), { name, site: [` /app/app.mjs:${line}`], ...use });
    for (let step = 0; step < 40; step++) {
      const buffer = { object: BUFFER, bytes: 2 ** 20, aliveBytes: (step + 1) * 2 ** 20 };
      call('compile', 0.2, 'createShaderModule', 10, { action: CREATE, object: MODULE, content: 1 });
      call('compile', 0.1, 'createComputePipeline', 10, {
        action: CREATE,
        object: PIPELINE,
        content: 2,
        label: 'blur',
      });
      call('allocate', 0.01, 'createBuffer', 5, { action: CREATE, ...buffer, label: `image ${step}` });
      call('allocate', 0.02, 'createBuffer', 5, { action: CREATE, ...buffer, label: 'scratch' });
      call('allocate', 0.03, 'destroy', 5, { action: DESTROY, ...buffer, label: 'scratch' });
      call('upload', 0.2, 'writeBuffer', 12, {
        action: WRITE,
        bytes: 2 ** 20,
        content: 3,
        check: 0,
        label: 'lut',
      });
      if (step === 0)
        for (const label of ['blur', 'add'])
          call('other', 0, 'first dispatch', 20, { action: LAUNCH, label });
      call('submit', 0.01, 'submit', 24, { action: SUBMIT, resumes: 1 });
      const times = (from, to) => ({ start: ns(at + from), end: ns(at + to) });
      const adds = Array.from({ length: 20 }, (_, i) => ({
        name: 'add',
        kernel: 2,
        groups: [1, 1, 1],
        ...times(1 + i / 100, 1.01 + i / 100),
      }));
      app.submit({
        ...times(0, 1.2),
        zones: [{ name: 'blur', kernel: 1, groups: [4096, 1, 1], ...times(0, 1) }, ...adds],
      });
      call('readback', 1.3, 'mapAsync', 25, { action: READ, async: 1, label: 'result' });
    }
  });
}

module.exports = {
  writeWasteTrace,
  writeProcessesTrace,
  writeQueuesTrace,
  writeScriptTrace,
  writeShortZonesTrace,
  writeSoftwareTrace,
};
