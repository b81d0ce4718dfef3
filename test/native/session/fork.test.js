// Apart from the other native tests, because the sanitizers' own locks do not survive a fork among threads.
const { traceClient } = require('../../support/native-client');
const { temporaryDirectory } = require('../../support/process');

const directory = temporaryDirectory();

test("forked children leave the parent's device and trace alone, and may trace a device of their own", async () => {
  expect(await traceClient(directory, 'fork', 100)).toEqual({
    counts: { parent: 200, child: 100 },
    processes: 2,
  });
});
