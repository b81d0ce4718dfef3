import { byColumn, type Place, publicName } from '../util/source-maps/position';
import type { Realm } from './realm';

/** Finds the places in their sources of the scripts that a run's pages have loaded. */
export class PageScripts {
  /** `frame` has the script's exact URL. It never rejects. */
  place(frame: Place, _from: Realm): Promise<Place> {
    const position = byColumn({ ...frame, file: publicName(frame.file) });
    return Promise.resolve({ ...position, function: frame.function });
  }
}
