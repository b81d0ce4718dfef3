// Fetches scripts and source maps through the browser, as a frame of the page would: with its cookies, its cache and
// its rules. Node itself opens no URL and no file that a page names.

import { ignore, type Session, within } from '../session';
import type { Target } from '../target';
import { isOnTheWeb, parseUrl } from './file-names';

const MAX_FETCH_MS = 10_000;
const MAX_FILE_BYTES = 64e6;
/** For a whole run. */
const [MAX_FETCHES, MAX_BYTES] = [4000, 256e6];
const PIECE_BYTES = 2 ** 20;

export interface PageFile {
  readonly bytes: Buffer;
  /** From its SourceMap header. */
  readonly mapUrl: string | undefined;
}

/** A dedicated Worker cannot be asked, so the document that started it is. */
function askedFor(target: Target): { session: Session; frameId?: string } {
  if (target.type !== 'worker') return { session: target.session, frameId: target.id };
  return target.parent ? askedFor(target.parent) : { session: target.session };
}

/** Whether a policy surely lets the page connect to this URL. It knows only the plain forms of a source. */
function allows(policy: string, url: URL, origin: string | undefined): boolean {
  const directives = policy.split(';').map((each) => each.trim().split(/\s+/));
  const named = (name: string) => directives.find(([first]) => first === name);
  const sources = named('connect-src') ?? named('default-src') ?? ['*'];
  const enough = [
    '*',
    url.protocol,
    url.origin,
    `${url.origin}/`,
    url.host,
    url.origin === origin && "'self'",
  ];
  return sources.some((source) => enough.includes(source));
}

/** The browser would refuse too, but would report that to the page and its server as a violation. */
async function isForbidden(session: Session, frameId: string, url: URL): Promise<boolean> {
  const { status } = await session.send('Network.getSecurityIsolationStatus', { frameId });
  if (!status.csp?.length) return false;
  const { targetInfo } = await session.send('Target.getTargetInfo', {});
  const origin = parseUrl(targetInfo.url)?.origin;
  return !status.csp.every(({ effectiveDirectives }) => allows(effectiveDirectives, url, origin));
}

export class PageFiles {
  #fetches = 0;
  #bytes = 0;

  /** It rejects with an error whose message can follow the file's name. */
  async fetch(url: URL | undefined, from: Target): Promise<PageFile> {
    if (!isOnTheWeb(url)) throw new Error('is not served over HTTP');
    if (++this.#fetches > MAX_FETCHES) throw new Error(`comes after the first ${MAX_FETCHES} files`);
    const loading = this.#load(url, from).catch(() => 'cannot be fetched');
    const result = (await within(MAX_FETCH_MS, loading)) ?? `took over ${MAX_FETCH_MS / 1000} s to fetch`;
    if (typeof result === 'string') throw new Error(result);
    return result;
  }

  /** Counts bytes that are about to be kept, and returns whether there is room for them. */
  hasRoomFor(bytes: number): boolean {
    return bytes <= MAX_FILE_BYTES && (this.#bytes += bytes) <= MAX_BYTES;
  }

  /** A text says why there is no file. */
  async #load(url: URL, from: Target): Promise<PageFile | string> {
    const { session, frameId } = askedFor(from);
    if (frameId && (await isForbidden(session, frameId, url)))
      return "is ruled out by the page's connect-src";
    const options = { disableCache: false, includeCredentials: true };
    const { resource } = await session.send('Network.loadNetworkResource', {
      frameId,
      url: url.href,
      options,
    });
    const { stream: handle, httpStatusCode: status = 0, headers = {} } = resource;
    if (!resource.success || !handle) return status >= 400 ? `has the status ${status}` : 'cannot be fetched';
    try {
      const pieces: Buffer[] = [];
      for (let bytes = 0, isWhole = false; !isWhole;) {
        const { data, base64Encoded, eof } = await session.send('IO.read', { handle, size: PIECE_BYTES });
        const piece = Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
        if ((bytes += piece.length) > MAX_FILE_BYTES || !this.hasRoomFor(piece.length)) return 'is too large';
        pieces.push(piece);
        isWhole = eof;
      }
      const header = Object.entries(headers).find(([name]) => /^(x-)?sourcemap$/i.test(name));
      return { bytes: Buffer.concat(pieces), mapUrl: header?.[1] };
    } finally {
      session.send('IO.close', { handle }).catch(ignore);
    }
  }
}
