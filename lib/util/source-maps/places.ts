// The places of stack frames. places.web.ts takes this file's place in a page.

import { IN_A_PACKAGE, toPath } from './files';
import { findScript } from './find-script';
import { byColumn, type Place, publicName } from './position';

/** Where the frame is in its source. `script` is its script's name. `inPackages`: also read the maps of packages. */
export function placeOfCall(site: NodeJS.CallSite, script: string, inPackages = true): Place {
  const [line, column] = [site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
  const name = site.getFunctionName() ?? '';
  if (!inPackages && IN_A_PACKAGE.test(script))
    return { ...byColumn({ file: publicName(toPath(script)), line, column }), function: name };

  // In the first line, the offset follows from the column whatever the text is.
  const found = findScript(
    script,
    line,
    (code) =>
      code.offsetOf(line, column) === site.getPosition() && (line > 1 || code.hash === site.getScriptHash()),
  );
  // Bun lacks these two.
  const start = [site.getEnclosingLineNumber?.() ?? 0, site.getEnclosingColumnNumber?.() ?? 0] as const;
  return found.placeOfCall(line, column, name, start);
}
