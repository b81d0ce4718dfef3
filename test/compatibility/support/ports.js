// Ports on loopback, for the Tracy server.
const { once } = require('node:events');
const net = require('node:net');

/** Listens on a free port. Resolves to its number, and the way to free it again. */
async function takePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: server.address().port, release: () => once(server.close(), 'close') };
}

async function freePort() {
  const { port, release } = await takePort();
  await release();
  return port;
}

module.exports = { freePort, takePort };
