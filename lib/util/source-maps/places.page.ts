// The recorder gives the places of the scripts as they were loaded, with their exact URLs. lib/browser maps them.

import type { Place } from './position';
import { formatRawFile } from './raw-file';

export function placeOfCall(site: NodeJS.CallSite, url: string, inPackages = true): Place {
  const file = formatRawFile({
    url,
    // V8 works it out once for each script, which takes milliseconds for a large library.
    hash: inPackages || !url.includes('/node_modules/') ? site.getScriptHash() : '',
    startLine: site.getEnclosingLineNumber() ?? 0,
    startColumn: site.getEnclosingColumnNumber() ?? 0,
    inPackages,
  });
  const [line, column] = [site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
  return { file, line, column, function: site.getFunctionName() ?? '' };
}
