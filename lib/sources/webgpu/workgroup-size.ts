// Reads the size of a kernel's workgroups from its WGSL.

const INTEGER = /^(\d+)[ui]?$/;
const NAME = /^\w+$/;

/** Constants may be declared by others, down to this depth. */
const MAX_DEPTH = 3;

/** The value of a product of literals, constants and overrides that are each declared once. Otherwise NaN. */
function valueOf(text: string, code: string, constants: Record<string, number>, depth = 0): number {
  if (text.includes('*'))
    return text
      .split('*', 4)
      .reduce(
        (product, factor, i) => product * (i < 3 ? valueOf(factor.trim(), code, constants, depth) : NaN),
        1,
      );
  const literal = INTEGER.exec(text);
  if (literal || depth === MAX_DEPTH || !NAME.test(text)) return Number(literal?.[1]);
  const declaration = new RegExp(
    `(?:@id\\s*\\(\\s*(\\d+)\\s*\\)\\s*)?\\b(?:const|override)\\s+${text}\\b[^=;]*(?:=([^;]*))?;`,
    'g',
  );
  const [found, other] = code.matchAll(declaration);
  if (!found || other) return NaN;
  const [, id = text, value = ''] = found;
  return Object.hasOwn(constants, id) ? constants[id] : valueOf(value.trim(), code, constants, depth + 1);
}

/**
 * As in "64,1,1". `head` has the attributes of the entry function, and `code` has no comments. The result is empty if a
 * size is computed in another way.
 */
export function workgroupSizeOf(head: string, code: string, constants: Record<string, number>): string {
  const texts = /@workgroup_size\s*\(([^()]+)\)/.exec(head)?.[1].split(',') ?? [];
  const sizes = texts.flatMap((text) => (text.trim() ? valueOf(text.trim(), code, constants) : []));
  return sizes.length > 0 && sizes.every(Number.isInteger) ? [...sizes, 1, 1].slice(0, 3).join() : '';
}
