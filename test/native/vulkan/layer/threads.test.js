// Threads and exit(), in a C++ program.
const { traceClient } = require('../../../support/native-client');
const { temporaryDirectory } = require('../../../support/process');

const directory = temporaryDirectory();

test.each([true, false])(
  'four threads record at once and share two queues (host query reset %s)',
  async (hostQueryReset) => {
    const { counts } = await traceClient(directory, 'threads', 150, { hostQueryReset, dwellUs: 20 });
    expect(counts).toEqual({ a: 150, b: 150, c: 150, d: 150 });
  },
);

test('four threads create and destroy instances and devices', async () => {
  expect((await traceClient(directory, 'devices', 10)).counts).toEqual({ a: 10, b: 10, c: 10, d: 10 });
});

test.each(['instance', 'device'])(
  "exit() with a live device leaves a whole trace, given the driver's exit handler from its %s",
  async (exitHandler) => {
    expect((await traceClient(directory, 'exit', 5, { exitHandler })).counts).toEqual({ a: 5 });
  },
);
