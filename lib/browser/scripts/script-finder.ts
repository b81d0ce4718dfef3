// Finds out which text a page runs under a URL, and which map belongs to it. The server may have another by now.

import { messageOf } from '../../util/errors';
import { LazyMap } from '../../util/lazy-map';
import { Code } from '../../util/source-maps/code';
import { IN_A_PACKAGE } from '../../util/source-maps/files';
import { type Mapping, movedTo } from '../../util/source-maps/mapping';
import { MINIFIED_LINE_LENGTH, publicName } from '../../util/source-maps/position';
import { Script } from '../../util/source-maps/script';
import { decodeDataUrl } from '../../util/source-maps/source-map';
import { printable } from '../../util/text';
import type { Realm } from '../realm';
import { RECORDER_URL } from '../recorder-script';
import { ignore, within } from '../session';
import type { Target } from '../target';
import { isOnTheWeb, isPrebundled, nameOfScript, nameOfSource, parseUrl } from './file-names';
import { PageFiles } from './page-files';
import { type ParsedScript, ParsedScripts } from './parsed-scripts';
import { hasTooManyLines, mappingOfUntrusted } from './untrusted-map';

/** For a whole run. */
const MAX_SCRIPTS = 20_000;
const MAX_ANSWER_MS = 10_000;

/** Nothing can be learned of these, or they have no lines. */
const WITHOUT_MAP = /^(blob:|data:|wasm:|$)|^[^?#]*\.wasm([?#]|$)/;

/** Says whether a document has an inline script with a map, and whether Vite has put lines of its own into it. */
const ABOUT_DOCUMENT = `[
  [...document.scripts].some(({ text }) => text.includes('sourceMappingURL=')),
  [...document.scripts].some(({ src }) => src.endsWith('/@vite/client')),
]\n//# sourceURL=${RECORDER_URL}`;

const NO_MAP = 'it has no source map';
const REMEDY =
  " Build with source maps: build.sourcemap in Vite, devtool: 'source-map' in webpack, or --sourcemap in esbuild.";

/** A script that a stack or a profile has named. */
export interface Wanted {
  readonly url: string;
  /** Tells it from other scripts of its realm that have the same URL. */
  readonly id: string;
  /** Also read the map if the script is a package's. */
  readonly inPackages: boolean;
  /** Whether this is its text. */
  fits(code: Code): boolean;
  is(parsed: ParsedScript): boolean;
}

/** A script, and who asks for it. */
interface Subject {
  readonly url: string;
  /** What the trace calls it. */
  readonly name: string;
  readonly from: Realm;
}

interface Served {
  readonly code: Code;
  readonly mapUrl: string | undefined;
}

/** webpack's development build only evaluates its modules, each of which is a script with a name and a map of its own. */
function needsMap({ text, lineCount, isGenerated }: Code): boolean {
  return (
    (isGenerated || text.length / lineCount > MINIFIED_LINE_LENGTH) && !text.includes('\\n//# sourceURL=')
  );
}

export class ScriptFinder {
  readonly #files = new PageFiles();
  readonly #parsed = new LazyMap(({ session }: Target) => new ParsedScripts(session));
  /** By realm, id and URL. */
  readonly #found = new Map<string, Promise<Script>>();
  /** By origin, hash and URL, so that a reload or a second Worker reads no map again. */
  readonly #read = new Map<string, Promise<Script>>();
  readonly #warnedOf = new Set<string>();

  constructor(private readonly warn: (text: string, from: Realm) => void) {}

  /** It never rejects. */
  async find(wanted: Wanted, from: Realm): Promise<Script> {
    const { url, id, inPackages } = wanted;
    const subject = { url, name: nameOfScript(url, parseUrl(from.url)), from };
    const isLeftOut = IN_A_PACKAGE.test(subject.name) && !inPackages && !isPrebundled(url);
    if (WITHOUT_MAP.test(url)) return new Script(subject.name);
    if (isLeftOut) return new Script(subject.name, { hasSourceName: !isOnTheWeb(parseUrl(url)) });
    if (this.#found.size >= MAX_SCRIPTS) return this.#unmapped(subject, 'the page has too many scripts');
    return remembered(this.#found, `${from.pid} ${id} ${url}`, () =>
      this.#search(wanted, subject).catch((error) => this.#unmapped(subject, messageOf(error))),
    );
  }

  async #search(wanted: Wanted, subject: Subject): Promise<Script> {
    const { url, name, from } = subject;
    // A document is never fetched again, since that may do something on the server.
    const isDocument = from.kind === 'page' && withoutQuery(url) === withoutQuery(from.url);
    if (isDocument) {
      const [hasMap, isRewritten] = await aboutDocument(from);
      if (!hasMap) return new Script(name, { hasSourceName: isRewritten });
    }
    const texts = isDocument ? [] : await this.#fetch(subject);
    // The URL of what Vite has bundled changes with its text.
    const served = isPrebundled(url) ? texts.at(0) : texts.find(({ code }) => wanted.fits(code));
    if (served) return this.#ofServed(subject, served);
    if (IN_A_PACKAGE.test(name) && isOnTheWeb(parseUrl(url))) return new Script(name);

    const parsed = await this.#parsed
      .of(from.target)
      .find((each) => (each.url === url || publicName(each.url) === url) && wanted.is(each));
    if (!parsed) throw new Error('it was gone before it could be read');
    const same = texts.find(({ code }) => code.hash === parsed.hash);
    if (same) return this.#ofServed(subject, same);
    return this.#once(subject, parsed.hash, () => this.#ofParsed(subject, parsed, texts.length > 0));
  }

  /** The texts that the server's file may have been decoded to. */
  async #fetch({ url, from }: Subject): Promise<Served[]> {
    const file = await this.#files.fetch(parseUrl(url), from.target).catch(ignore);
    if (!file) return [];
    const text = new TextDecoder().decode(file.bytes);
    if (hasTooManyLines(text)) throw new Error('it is too large');
    // A classic script has the encoding of its document, unless its server names one. Without `stream`, some
    // versions of Node decode Latin-1 instead.
    const texts =
      text.length === file.bytes.length
        ? [text]
        : [text, new TextDecoder('windows-1252').decode(file.bytes, { stream: true })];
    return texts.map((each) => new Code(each)).map((code) => ({ code, mapUrl: file.mapUrl ?? code.mapUrl }));
  }

  #ofServed(subject: Subject, { code, mapUrl }: Served): Promise<Script> {
    return this.#once(subject, code.hash, async () => {
      if (mapUrl) return this.#mapped(subject, await this.#mapping(subject, mapUrl, code), code);
      if (needsMap(code)) this.#warnOnce(subject, NO_MAP);
      return new Script(subject.name, { code });
    });
  }

  /** Only a map inside the script is sure to be its own. */
  async #ofParsed(subject: Subject, parsed: ParsedScript, hasChanged: boolean): Promise<Script> {
    const { sourceMapURL: mapUrl, startLine, startColumn, hasSourceURL } = parsed;
    if (!mapUrl && hasSourceURL && !isOnTheWeb(parseUrl(subject.url))) throw new Error(NO_MAP);
    if (!mapUrl) return new Script(subject.name);
    if (!mapUrl.startsWith('data:'))
      throw new Error(
        hasChanged
          ? 'its server now sends another text'
          : 'it cannot be fetched, and its source map is not inline',
      );
    if (!this.#files.hasRoomFor(mapUrl.length)) throw new Error('its source map is too large');
    const mapping = await this.#mapping(subject, mapUrl);
    // The places of an inline script count from the start of its document, unless it has a name of its own.
    return this.#mapped(subject, hasSourceURL ? mapping : movedTo(mapping, startLine, startColumn));
  }

  async #mapping({ url, from }: Subject, mapUrl: string, code?: Code): Promise<Mapping> {
    const isInline = mapUrl.startsWith('data:');
    const external = isInline ? undefined : parseUrl(mapUrl, url);
    let text: string;
    try {
      text = isInline
        ? decodeDataUrl(mapUrl)
        : (await this.#files.fetch(external, from.target)).bytes.toString();
    } catch (cause) {
      throw new Error(`its source map ${isInline ? 'is broken' : messageOf(cause)}`, { cause });
    }
    const [base, page] = [external?.href ?? url, parseUrl(from.url)];
    return mappingOfUntrusted(text, (source) => nameOfSource(source, base, page), code);
  }

  #mapped({ name }: Subject, mapping: Mapping, code?: Code): Script {
    return new Script(name, { code, mapping, hasSourceName: mapping.onlySource === name });
  }

  /** Its name may be that of its source, as under a development server. Then the name says that the lines are not. */
  #unmapped(subject: Subject, why: string): Script {
    this.#warnOnce(subject, why);
    return new Script(subject.name, { hasSourceName: true });
  }

  #once({ url, from }: Subject, hash: string, read: () => Promise<Script>): Promise<Script> {
    return remembered(this.#read, `${parseUrl(from.url)?.origin} ${hash} ${url}`, read);
  }

  #warnOnce({ name, from }: Subject, why: string): void {
    if (IN_A_PACKAGE.test(name) || this.#warnedOf.has(why)) return;
    this.#warnedOf.add(why);
    const remedy = why === NO_MAP ? REMEDY : '';
    this.warn(
      `The lines of ${printable(name, 100)} are those of compiled code, because ${why}.${remedy}`,
      from,
    );
  }
}

const withoutQuery = (url: string): string => url.replace(/\/\/[^/]*@/, '//').split(/[?#]/, 1)[0];

function remembered<T>(known: Map<string, T>, key: string, make: () => T): T {
  if (!known.has(key)) known.set(key, make());
  return known.get(key)!;
}

async function aboutDocument({ target, contextId }: Realm): Promise<boolean[]> {
  const command = { expression: ABOUT_DOCUMENT, contextId, returnByValue: true, silent: true };
  const value: unknown = (await within(MAX_ANSWER_MS, target.session.send('Runtime.evaluate', command)))
    ?.result.value;
  return Array.isArray(value) ? value.map(Boolean) : [];
}
