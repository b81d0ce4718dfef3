// A web server on loopback, for the tests of one file.
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};

/**
 * Serves the files in `folder`. `routes` come first: by path, a text, or a function that answers a request. A path that
 * has no extension is an empty page. Returns a function that gives the URL of a path.
 */
function useSite(folder, routes = {}) {
  const server = http.createServer((request, response) => {
    const name = new URL(request.url, 'http://site').pathname.replace(/\/$/, '/index.html').slice(1);
    const [route, file] = [routes[name], path.join(folder, name)];
    response.setHeader('content-type', TYPES[path.extname(name) || '.html'] ?? 'application/octet-stream');
    if (typeof route === 'function') return route(request, response);
    if (route !== undefined) return response.end(route);
    if (fs.existsSync(file)) return response.end(fs.readFileSync(file));
    response.statusCode = path.extname(name) && name !== 'index.html' ? 404 : 200;
    response.end('<!doctype html>');
  });
  beforeAll(() => new Promise((done) => server.listen(0, '127.0.0.1', done)));
  afterAll(() => (server.closeAllConnections(), void server.close()));
  return (name = '') => `http://127.0.0.1:${server.address().port}/${name}`;
}

/** A document whose module is this code. */
const pageWith = (code) =>
  `<!doctype html><link rel="icon" href="data:,"><script type="module">${code}</script>`;

/** Likewise, with work() of work.js, if the site is of this folder. Its title is "done" once the code has run. */
const workingPage = (code) =>
  `${pageWith(`${code}; document.title = 'done';`)}<script src="/work.js"></script>`;

module.exports = { PAGES: __dirname, workingPage, pageWith, useSite };
