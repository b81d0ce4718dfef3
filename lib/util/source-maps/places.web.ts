// A page cannot read source maps without fetching them, so its places are those of the scripts that it loaded.

import { byColumn, type Place, publicName } from './position';

export function placeOfCall(site: NodeJS.CallSite, script: string): Place {
  const position = {
    file: publicName(script),
    line: site.getLineNumber() ?? 0,
    column: site.getColumnNumber() ?? 0,
  };
  return { ...byColumn(position), function: site.getFunctionName() ?? '' };
}
