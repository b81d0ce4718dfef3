/**
 * A program for runProgram that does, on any real driver, most of what Vulkan programs do. With `detail` null it
 * runs untraced. With `signalsFirst`, no submit is left waiting for the host. Returns how many times each of its zones
 * ran, and bounds on when.
 */
async function workout({ open, Device, now, way }, { detail, overhead, device, signalsFirst }) {
  const untraced = () => {
    const gpu = new Device({ ...device, queuesPerFamily: 1 });
    gpu.tracer = { zone: (_, work) => work(), submit: (_, __, submit) => submit(), discard() {} };
    return { gpu, queue: gpu.queue(), finish: () => gpu.destroy() };
  };
  const { gpu, queue, finish } = detail
    ? open({ detail, overhead }, { ...device, queuesPerFamily: 1 })
    : untraced();
  const draw = (name, viewCount) => (commands) => commands.zone(name, () => commands.draw(3), { viewCount });
  const [pool, fence, semaphore] = [gpu.timestampPool(2), gpu.create('Fence'), gpu.timeline()];
  const [from, to] = ['from', 'to'].map((name) => gpu.resources.buffer(name));
  const beforeNs = now();

  const reused = gpu.record((commands) => {
    commands.barrier().resetQueries(pool, 2).timestamp(pool, 0).beginLabel('reused');
    commands.timed('compute', 4).fill(256, 1, from).barrier();
    commands.zone('transfer', () => commands.command('CopyBuffer', from, to, 1, [{ size: 256 }]));
    commands.barrier().command('DispatchIndirect', to, 0);
    commands
      .renderPass({ body: draw('classic', 1) })
      .barrier()
      .renderPass({ viewMask: 0b11, body: draw('stereo', 2) });
    commands.barrier().rendering(draw('dynamic', 1)).endLabel().timestamp(pool, 1);
  });
  for (let i = 0; i < 3; i++) {
    queue.submit([reused], { fence });
    gpu.waitForFence(fence);
    gpu.readTimestamps(pool, 2);
  }
  reused.record((commands) => commands.timed('recorded again', 1), { oneTime: true });
  queue.submit([reused], { submit2: true }).wait();
  reused.free();

  gpu.record((commands) => commands.timed('abandoned', 1));
  if (signalsFirst) gpu.signal(semaphore, 1);
  queue.submit([gpu.record((commands) => commands.timed('waits', 1))], { waits: [[semaphore, 1]] });
  if (!signalsFirst) gpu.signal(semaphore, 1);
  queue.wait();
  const ran = { compute: 3, transfer: 3, classic: 3, stereo: 3, dynamic: 3, 'recorded again': 1, waits: 1 };

  if (way === 'layer') {
    const secondary = gpu.record((commands) => commands.timed('secondary', 1), { secondary: true });
    const inPass = gpu.record(draw('continued', 1), { secondary: true, inPass: { viewMasks: [0] } });
    gpu.run((commands) =>
      commands.execute(secondary).renderPass({ secondaries: true, body: () => commands.execute(inPass) }),
    );
    const parts = [{ suspend: true }, { resume: true }].map((flags) =>
      gpu.record((commands) => commands.rendering(draw('part', 1), flags)),
    );
    const [between, alone] = ['between', 'alone'].map((name) =>
      gpu.record((commands) => commands.beginLabel(name).endLabel()),
    );
    const shared = gpu.record((commands) => commands.timed('simultaneous', 1), { simultaneous: true });
    queue.submit([parts[0], between, parts[1]]).submit([alone]);
    queue.submit([shared, shared]).submit([shared]).submit([shared]).wait();
    Object.assign(ran, { secondary: 1, continued: 1, part: 2, simultaneous: 3 });
  }
  // Only the layer can tell that a zone lies inside a pass, where a driver that tiles has no true times.
  if (way === 'layer' && gpu.instance.isLavapipe)
    for (const name of ['classic', 'stereo', 'dynamic', 'continued', 'part']) delete ran[name];
  const afterNs = now();
  return { ...(await finish()), ran, beforeNs, afterNs };
}

/** Expects the workout's zones to be all there, and within the time that it took. */
function expectWorkoutZones({ zones, ran, beforeNs, afterNs, stats }) {
  const counts = {};
  for (const { name, kind } of zones) if (kind === 'zone') counts[name] = (counts[name] ?? 0) + 1;
  expect(counts).toEqual(ran);
  expect(
    zones.filter((zone) => zone.startNs < beforeNs || zone.startNs < zone.submitNs || zone.endNs > afterNs),
  ).toEqual([]);
  expect(stats).toMatchObject({ invalid: 0, pending: 0 });
}

module.exports = { expectWorkoutZones, workout };
