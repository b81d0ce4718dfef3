// A process that ends without its exit handlers, as the workers of Python's multiprocessing do.
const { traceProgram } = require('../support/cuda/run');
const { standIn } = require('./support');

test.each(['_exit', '_Exit'])('%s() keeps all the work, and the status', async (name) => {
  const program = ({ require }, name) => {
    const cuda = require('./cuda/driver').openCuda();
    for (let i = 0; i < 500; i++) cuda.spin(0);
    cuda.synchronize();
    require('koffi').load('libc.so.6').func(`void ${name}(int)`)(7);
  };
  const run = await traceProgram(program, { env: standIn(), args: name });
  expect(run).toMatchObject({ status: 7, dropped: 0, warnings: [], complete: true });
  expect(run.named('spin')).toHaveLength(500);
});

test("a child that calls _exit() does not end its parent's trace", async () => {
  const program = ({ require }) => {
    const cuda = require('./cuda/driver').openCuda();
    cuda.spin(0);
    const { error } = require('node:child_process').spawnSync('/no/such/program');
    cuda.spin(0);
    cuda.synchronize();
    return error.code;
  };
  const run = await traceProgram(program, { env: standIn() });
  expect(run).toMatchObject({ value: 'ENOENT', warnings: [], complete: true });
  expect(run.named('spin')).toHaveLength(2);
});
