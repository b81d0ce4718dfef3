// What V8's debugger says of a target's scripts. It is the last resort, for those that no server has: turning the
// debugger on holds the page up, and makes V8 compile WebAssembly again.

import type { Protocol } from 'devtools-protocol';
import { type Session, within } from '../session';

export type ParsedScript = Protocol.Debugger.ScriptParsedEvent;

/** Bounds the cost for a page that never stops making scripts. */
const MAX_LISTINGS = 32;
const MAX_LISTING_MS = 10_000;
/** Of the URLs and inline maps in one listing. */
const MAX_LENGTH = 256e6;

export class ParsedScripts {
  #scripts: ParsedScript[] = [];
  #length = 0;
  #listings = 0;
  #listing: Promise<unknown> | undefined;

  constructor(private readonly session: Session) {
    session.on('Debugger.scriptParsed', (script) => {
      this.#length += script.url.length + (script.sourceMapURL?.length ?? 0);
      if (script.url && this.#length <= MAX_LENGTH) this.#scripts.push(script);
    });
    void session.closed.then(() => (this.#scripts = []));
  }

  /** Undefined if it is gone, or the target does not answer. */
  async find(isWanted: (script: ParsedScript) => boolean): Promise<ParsedScript | undefined> {
    // A listing that is under way may have begun before the script ran.
    while (this.#listing) await this.#listing;
    if (!this.#scripts.some(isWanted) && this.#listings++ < MAX_LISTINGS)
      await (this.#listing = this.#list());
    return this.#scripts.findLast(isWanted);
  }

  async #list(): Promise<void> {
    [this.#scripts, this.#length] = [[], 0];
    // Both are sent at once, so that the debugger is off again before the page goes on.
    const sent = [this.session.send('Debugger.enable'), this.session.send('Debugger.disable')];
    if (!(await within(MAX_LISTING_MS, Promise.all(sent)))) this.#listings = MAX_LISTINGS;
    this.#listing = undefined;
  }
}
