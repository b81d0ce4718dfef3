import type { Runtime } from 'node:inspector';
import { warningRecord } from '../format/trace-records';
import { beginIn } from '../sources/v8/profiled-scripts';
import { LazyMap } from '../util/lazy-map';
import type { Place } from '../util/source-maps/position';
import { parseRawFile } from '../util/source-maps/raw-file';
import type { Script } from '../util/source-maps/script';
import type { Realm } from './realm';
import { ScriptFinder, type Wanted } from './scripts/script-finder';

/** Finds the places in their sources of the scripts that a run's pages have loaded. Nothing here rejects. */
export class PageScripts {
  readonly #finder = new ScriptFinder((text, from) => from.write([warningRecord(text)]));
  /** The hash that the latest stack gave for each URL. A profile gives none. */
  readonly #hashes = new LazyMap((_: Realm) => new Map<string, string>());

  /** `frame` is as the recorder gives it. */
  async place(frame: Place, from: Realm): Promise<Place> {
    const { url, hash, startLine, startColumn, inPackages } = parseRawFile(frame.file);
    const { line, column } = frame;
    if (hash) this.#hashes.of(from).set(url, hash);
    const wanted: Wanted = {
      url,
      id: hash,
      inPackages,
      fits: (code) => code.hash === hash,
      is: (parsed) => (hash ? parsed.hash === hash : parsed.startLine < line && line <= parsed.endLine + 1),
    };
    const script = await this.#finder.find(wanted, from);
    return script.placeOfCall(line, column, frame.function, [startLine, startColumn]);
  }

  /** `frames` are those of a profile that lie in one script. */
  scriptOf(frames: Runtime.CallFrame[], from: Realm): Promise<Script> {
    const [{ url, scriptId }] = frames;
    const hash = this.#hashes.of(from).get(url);
    const wanted: Wanted = {
      url,
      id: scriptId,
      inPackages: true,
      fits: (code) => (!hash || code.hash === hash) && beginIn(code, frames) !== false,
      is: (parsed) => parsed.scriptId === scriptId,
    };
    return this.#finder.find(wanted, from);
  }
}
