// What a trace calls the scripts of a page, and their sources. Names are made from text alone: no path is looked up.
//
// A file of the page's own origin is named by its path, so that two servers compare. A library's name begins with
// node_modules/, by which readers know it, wherever it was loaded from.

import { withoutPathParameters } from '../urls';

const MAX_NAME_LENGTH = 1024;

/** For each CDN of npm's packages, what comes before a package's name in a path. */
const CDN_PREFIXES = new Map([
  ['unpkg.com', /^\//],
  ['cdn.jsdelivr.net', /^\/npm\//],
  ['fastly.jsdelivr.net', /^\/npm\//],
  ['esm.run', /^\//],
  ['esm.sh', /^\/(v\d+\/|stable\/)?\*?/],
  ['cdn.skypack.dev', /^\/(-\/|pin\/)?/],
  ['ga.jspm.io', /^\/npm:/],
  ['cdnjs.cloudflare.com', /^\/ajax\/libs\//],
]);
const PACKAGE_AND_FILE = /^((?:@[^/]+\/)?[^/@]+)(?:@[^/]*)?\/?(.*)$/;

const VITES_OWN = /^(@vite\/|@react-refresh|@id\/)/;
const BUNDLERS_SOURCE = /^(?:webpack|webpack-internal|rspack|turbopack):\/\/(?:@[^/]+\/)?[^/]*\/(.*)/;
/** Next.js puts a layer or a root before a path, as in "(app-pages-browser)/./src" and "[project]/src". */
const BUNDLERS_ROOT = /^(\([^/]*\)\/|\[project\]\/)?(\.\/)?/;
const HOME_FOLDER = /^(.*\/)?(home|Users)\/[^/]+\/|^\/?root\//;

const withoutQuery = (url: string): string => url.split(/[?#]/, 1)[0];

function decoded(path: string): string {
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}

export const parseUrl = (url: string, base?: string): URL | undefined =>
  URL.canParse(url, base) ? new URL(url, base) : undefined;

export const isOnTheWeb = (url: URL | undefined): url is URL => /^https?:$/.test(url?.protocol ?? '');

function inPackage(path: string): string | undefined {
  const at = `/${path}`.lastIndexOf('/node_modules/');
  return at < 0 ? undefined : path.slice(at);
}

/** A path on the developer's machine keeps only its end. */
function endOfPath(path: string): string {
  const names = path.replace(HOME_FOLDER, '').split('/');
  return inPackage(path) ?? ['…', ...names.filter((name) => !/^(\.*|\w:)$/.test(name)).slice(-2)].join('/');
}

function onCdn({ hostname, pathname }: URL): string | undefined {
  const prefix = CDN_PREFIXES.get(hostname);
  const match = prefix?.test(pathname) && PACKAGE_AND_FILE.exec(decoded(pathname).replace(prefix, ''));
  return match ? `node_modules/${match[1]}/${match[2] || 'index.js'}` : undefined;
}

/** Whether Vite has bundled it from packages. Only its map says from which. */
export const isPrebundled = (url: string): boolean =>
  /\/\.vite\/deps\/|\/deps\/[^/?]+\.js\?v=[\da-f]{8}$/.test(url);

function nameOnTheWeb(url: URL, page: URL | undefined): string {
  const path = decoded(url.pathname).slice(1);
  if (isPrebundled(url.href)) return `node_modules/.vite/deps/${path.split('/').at(-1)}`;
  if (VITES_OWN.test(path)) return `node_modules/vite/${path.split('/').at(-1)}`;
  const library = onCdn(url) ?? inPackage(path);
  if (library) return library;
  if (/(^|\/)@fs\//.test(path)) return endOfPath(path.split('@fs')[1]);
  const file = path === '' || path.endsWith('/') ? `${path}(index)` : path;
  return url.origin === page?.origin ? file : `${url.origin}/${file}`;
}

function nameOfFile({ pathname }: URL, page: URL | undefined): string {
  const folder = page?.protocol === 'file:' ? new URL('.', page).pathname : '/';
  if (folder === '/' || !pathname.startsWith(folder)) return endOfPath(decoded(pathname));
  return inPackage(decoded(pathname)) ?? decoded(pathname.slice(folder.length));
}

const isAbsolutePath = (path: string): boolean => /^(\/|[a-z]:\/)/i.test(path);

function nameOfPath(path: string): string {
  return isAbsolutePath(path) || /^(\.\.|home|Users|root)\//.test(path)
    ? endOfPath(path)
    : (inPackage(path) ?? path);
}

/** `script` is a URL, or whatever a sourceURL comment says. `page` is the URL of the top document. */
export function nameOfScript(script: string, page: URL | undefined): string {
  const text = withoutPathParameters(script.slice(0, MAX_NAME_LENGTH)).replaceAll('\\', '/');
  const inBundle = BUNDLERS_SOURCE.exec(withoutQuery(text))?.[1].replace(BUNDLERS_ROOT, '');
  if (inBundle !== undefined)
    return inBundle.startsWith('webpack/') ? `node_modules/${inBundle}` : nameOfPath(decoded(inBundle));
  const url = isAbsolutePath(text) ? undefined : parseUrl(text);
  if (!url) return nameOfPath(withoutQuery(text).replace(/^\.\/|\/\/[^/]*@/, ''));
  if (url.protocol === 'file:') return nameOfFile(url, page);
  if (url.protocol === 'http:' || url.protocol === 'https:') return nameOnTheWeb(url, page);
  // What follows data: is the code itself, and what follows blob: differs from run to run.
  return url.host ? `${url.protocol}//${url.host}${url.pathname}` : url.protocol;
}

/** `source` is as the map has it, and `base` is the URL from which the map's paths count. */
export function nameOfSource(source: string, base: string, page: URL | undefined): string {
  const path = withoutPathParameters(withoutQuery(source.slice(0, MAX_NAME_LENGTH))).replaceAll('\\', '/');
  const url = parseUrl(path, base);
  if (!url || (!isAbsolutePath(path) && URL.canParse(path))) return nameOfScript(path, page);
  const library = onCdn(url);
  if (library) return library;
  // A build's folder lies in the project's, so a source may be one step above the server's root, but no further.
  const folders = parseUrl(base)?.pathname.split('/').slice(1, -1) ?? [];
  const stepsUp = /^(\.\.\/)*/.exec(path)![0].length / 3;
  const isOutside = isAbsolutePath(path)
    ? !path.startsWith(`/${folders[0]}/`)
    : stepsUp > folders.length + 1 || (stepsUp > 0 && HOME_FOLDER.test(path));
  return isOutside ? endOfPath(path) : nameOfScript(url.href, page);
}
