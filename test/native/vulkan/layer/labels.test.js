// Debug labels as programs really use them: across buffers and submits, on queues, and unbalanced.
const { runProgram } = require('../../../support/program');
const { durations } = require('../../../support/truth');

const labels = (zones) => zones.filter(({ kind }) => kind === 'label');

test('a label spans buffers and submits, in the order submitted', async () => {
  const { zones, passedOn } = await runProgram(async ({ open, sim }) => {
    const { gpu, queue, finish } = open({ detail: 'dispatch' });
    const last = gpu.record((commands) => commands.dispatch(4).endLabel().dispatch(8));
    const middle = gpu.record((commands) => commands.dispatch(2).endLabel());
    const first = gpu.record((commands) => commands.beginLabel('outer').beginLabel('inner').dispatch(1));
    queue.submit([first, middle]).submit([last]);
    return finish({ passedOn: sim.count('labelCommands') });
  });
  const [inner, outer] = labels(zones);
  expect(labels(zones)).toMatchObject([
    { name: 'inner', durationNs: 3, parentId: outer.id },
    { name: 'outer', busyNs: 7 },
  ]);
  const parent = (zone) => zones.find(({ id }) => id === zone.parentId);
  const labelOf = (zone) => (!zone || zone.kind === 'label' ? zone : labelOf(parent(zone)));
  expect(zones.filter(({ kind }) => kind === 'dispatch').map(labelOf)).toEqual([
    inner,
    inner,
    outer,
    undefined,
  ]);
  expect(passedOn).toBe(4);
});

test('an end with no begin is ignored, and a begin with no end holds nothing up', async () => {
  const { zones } = await runProgram(({ open }) => {
    const { gpu, queue, finish } = open({ detail: 'dispatch' });
    queue.endLabel();
    gpu.run((commands) =>
      commands.endLabel().endLabel().beginLabel('whole').dispatch(1).endLabel().endLabel(),
    );
    gpu.run((commands) => commands.beginLabel('open').dispatch(2));
    gpu.run((commands) => commands.beginLabel('later').dispatch(4).endLabel());
    return finish();
  });
  expect(durations(zones, 'label')).toEqual([
    ['whole', 1],
    ['later', 4],
  ]);
  expect(durations(zones, 'dispatch').map(([, ns]) => ns)).toEqual([1, 2, 4]);
});

test('a program that leaks a label in every frame is traced to the end', async () => {
  const { zones } = await runProgram(({ open }) => {
    const { gpu, queue, finish } = open({ detail: 'dispatch' });
    const buffer = gpu.record((commands) => commands.beginLabel('leaked').dispatch(5));
    for (let i = 0; i < 3000; i++) queue.submit([buffer]).wait();
    return finish();
  });
  expect(durations(zones, 'dispatch')).toEqual(Array(3000).fill(['kernel', 5]));
});

test('each queue has its own labels, and a label on the queue holds whole submissions', async () => {
  const { zones } = await runProgram(({ open }) => {
    const { gpu, finish } = open({ detail: 'dispatch' });
    const submit = (index, body) =>
      gpu
        .queue(0, index)
        .submit([gpu.record(body)])
        .wait();
    gpu.queue().beginLabel('frame');
    submit(0, (commands) => commands.beginLabel('first').dispatch(1));
    submit(1, (commands) => commands.beginLabel('second').dispatch(10));
    submit(0, (commands) => commands.dispatch(2).endLabel());
    submit(1, (commands) => commands.dispatch(20).endLabel());
    gpu.queue().endLabel();
    return finish();
  });
  expect(Object.fromEntries(labels(zones).map((zone) => [zone.name, zone.busyNs]))).toEqual({
    frame: 3,
    first: 3,
    second: 30,
  });
});
