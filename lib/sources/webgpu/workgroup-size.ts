// Reads the size of a kernel's workgroups from its WGSL.

const INTEGER = /^(\d+)[ui]?$/;
const NAME = /^\w+$/;

/** The value of a literal, or of a constant or an override that is declared once, with a literal. Otherwise NaN. */
function valueOf(text: string, code: string, constants: Record<string, number>): number {
  const literal = INTEGER.exec(text);
  if (literal || !NAME.test(text)) return Number(literal?.[1]);
  const declaration = new RegExp(
    `(?:@id\\s*\\(\\s*(\\d+)\\s*\\)\\s*)?\\b(?:const|override)\\s+${text}\\b[^=;]*(?:=([^;]*))?;`,
    'g',
  );
  const [found, other] = code.matchAll(declaration);
  if (!found || other) return NaN;
  const [, id = text, value = ''] = found;
  return Object.hasOwn(constants, id) ? constants[id] : Number(INTEGER.exec(value.trim())?.[1]);
}

/**
 * As in "64,1,1". `head` has the attributes of the entry function, and `code` has no comments. The result is empty if a
 * size would have to be computed.
 */
export function workgroupSizeOf(head: string, code: string, constants: Record<string, number>): string {
  const texts = /@workgroup_size\s*\(([^()]+)\)/.exec(head)?.[1].split(',') ?? [];
  const sizes = texts.flatMap((text) => (text.trim() ? valueOf(text.trim(), code, constants) : []));
  return sizes.length > 0 && sizes.every(Number.isInteger) ? [...sizes, 1, 1].slice(0, 3).join() : '';
}
