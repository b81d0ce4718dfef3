// The recorder gives the places of the scripts as they were loaded, with their exact URLs. lib/browser maps them.

import type { Place } from './position';

export function placeOfCall(site: NodeJS.CallSite, file: string): Place {
  const [line, column] = [site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
  return { file, line, column, function: site.getFunctionName() ?? '' };
}
