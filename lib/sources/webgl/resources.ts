// The sizes of buffers, textures and renderbuffers, which get their storage only after they were created.

import { createSideTable } from '../../util/side-table';
import { sum } from '../../util/sum';
import { source } from '../webgpu/queries/source';
import { callOwn, GL } from './api';

/** For each target, the parameter that says what is bound to it. */
const BINDINGS = new Map<unknown, number>([
  [GL.ARRAY_BUFFER, 0x8894],
  [GL.ELEMENT_ARRAY_BUFFER, 0x8895],
  [0x88eb, 0x88ed], // PIXEL_PACK_BUFFER
  [0x88ec, 0x88ef], // PIXEL_UNPACK_BUFFER
  [0x8a11, 0x8a28], // UNIFORM_BUFFER
  [0x8c8e, 0x8c8f], // TRANSFORM_FEEDBACK_BUFFER
  [0x8f36, 0x8f36], // COPY_READ_BUFFER
  [0x8f37, 0x8f37], // COPY_WRITE_BUFFER
  [0x0de1, 0x8069], // TEXTURE_2D
  [GL.TEXTURE_3D, 0x806a],
  [0x8c1a, 0x8c1d], // TEXTURE_2D_ARRAY
  // A cube map, and each of its faces.
  ...[0, 2, 3, 4, 5, 6, 7].map((step): [number, number] => [GL.TEXTURE_CUBE_MAP + step, 0x8514]),
  [0x8d41, 0x8ca7], // RENDERBUFFER
]);

interface Storage {
  /** The bytes of each level and face. */
  readonly parts: Map<number, number>;
  /** That of its first level, as in "512x512". */
  extent?: string;
}

const storages = createSideTable<Storage>();
/** For a framebuffer, what was last attached to it. */
const attachments = createSideTable<unknown>();

/** Browsers answer this without asking the driver. */
export function boundTo(gl: object, target: unknown): object | null {
  const binding = BINDINGS.get(target);
  return binding ? callOwn(gl, 'getParameter', binding) : null;
}

/** Notes that one level and face of the object that is bound to `target` now has this size. */
export function setStorage(gl: object, target: unknown, level: number, bytes: number, extent?: string): void {
  const object = boundTo(gl, target);
  if (!object) return;
  const storage = storages.get(object) ?? { parts: new Map<number, number>() };
  storages.set(object, storage);
  storage.parts.set((target as number) + 2 ** 16 * level, Math.ceil(bytes));
  if (level === 0) storage.extent = extent;
  source.usage.resize(object, sum([...storage.parts.values()]));
}

export function noteAttachment(framebuffer: object | null, attached: unknown): void {
  if (framebuffer && attached) attachments.set(framebuffer, attached);
}

/** What a pass that draws to this framebuffer is called after. */
export function describeTarget(framebuffer: unknown): string {
  if (!framebuffer) return 'canvas';
  const extent = storages.get(attachments.get(framebuffer))?.extent;
  return extent ? `${extent} framebuffer` : 'a framebuffer';
}
