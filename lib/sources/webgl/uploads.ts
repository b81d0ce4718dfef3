// Reads from the arguments of an upload what it moves, and to where.

import { crc32OfText } from '../../format/crc32';
import { idOf, mix } from '../webgpu/usage/object-ids';
import { numberIn } from './api';
import { bytesOfTexel } from './texel-bytes';

export interface Upload {
  /** The size of what it writes. */
  readonly bytes: number;
  /** It is a number or null if nothing comes from the host. */
  readonly data: unknown;
  /** Where in `data` it begins, in bytes. */
  readonly offset: number;
  /** A hash of where in its object it goes. */
  readonly place: number;
  readonly extent?: string;
}

/** An image, a video, a canvas or the like. */
type Picture = Partial<
  Record<`${'natural' | 'video' | 'display'}${'Width' | 'Height'}` | 'width' | 'height', number>
> & {
  currentSrc?: string;
};

export const comesFromHost = ({ data }: Upload): boolean => typeof data === 'object' && data !== null;

const unitOf = (data: unknown): number => (data as Partial<Uint8Array> | null)?.BYTES_PER_ELEMENT ?? 1;
const placeOf = (args: unknown[]): number =>
  args.reduce<number>((hash, each) => mix(hash, numberIn(each) + 1), 0);

/** `data` may be followed by an offset and a length, both in elements. Where it is a number, that is the size. */
function bytesUpload([data, from, length]: unknown[], place: number): Upload {
  const [unit, whole] = [unitOf(data), (data as ArrayBuffer | null)?.byteLength];
  const offset = unit * numberIn(from);
  const bytes = whole === undefined ? numberIn(data) : unit * numberIn(length) || Math.max(0, whole - offset);
  return { bytes, data, offset, place };
}

/** `rest` is the format, the type, the data and its offset. */
function texelUpload(size: unknown[], [format, type, data, from]: unknown[], place: number): Upload {
  const [width, height, depth = 1] = size.map(numberIn);
  const bytes = width * height * depth * bytesOfTexel(format, type);
  return { bytes, data, offset: unitOf(data) * numberIn(from), place, extent: `${width}x${height}` };
}

/** The form of a call that has no size. */
function pictureUpload(rest: unknown[], place: number): Upload {
  const picture = (rest[2] ?? {}) as Picture;
  const width = picture.naturalWidth ?? picture.videoWidth ?? picture.displayWidth ?? picture.width;
  const height = picture.naturalHeight ?? picture.videoHeight ?? picture.displayHeight ?? picture.height;
  return texelUpload([width, height], rest, place);
}

/** A function for each method. Those without "Sub" in their names also give their object its storage. */
export const UPLOADS: Record<string, (args: unknown[]) => Upload> = {
  bufferData: ([, data, , ...range]) => bytesUpload([data, ...range], 0),
  bufferSubData: (args) => bytesUpload(args.slice(2), numberIn(args[1])),
  texImage2D: (args) =>
    args.length < 9
      ? pictureUpload(args.slice(3), placeOf(args.slice(0, 2)))
      : texelUpload(args.slice(3, 5), args.slice(6), placeOf(args.slice(0, 2))),
  texSubImage2D: (args) =>
    args.length < 9
      ? pictureUpload(args.slice(4), placeOf(args.slice(0, 4)))
      : texelUpload(args.slice(4, 6), args.slice(6), placeOf(args.slice(0, 4))),
  texImage3D: (args) => texelUpload(args.slice(3, 6), args.slice(7), placeOf(args.slice(0, 2))),
  texSubImage3D: (args) => texelUpload(args.slice(5, 8), args.slice(8), placeOf(args.slice(0, 5))),
  compressedTexImage2D: (args) => bytesUpload(args.slice(6), placeOf(args.slice(0, 2))),
  compressedTexSubImage2D: (args) => bytesUpload(args.slice(7), placeOf(args.slice(0, 4))),
  compressedTexImage3D: (args) => bytesUpload(args.slice(7), placeOf(args.slice(0, 2))),
  compressedTexSubImage3D: (args) => bytesUpload(args.slice(9), placeOf(args.slice(0, 5))),
};

/** The bytes of some data, or a number for a picture that cannot change. It is undefined for a canvas or a video. */
export function contentsOf(data: object): unknown {
  const type = (data as Record<symbol, unknown>)[Symbol.toStringTag];
  if (type === 'ImageData') return (data as { data: unknown }).data;
  if (type === 'ImageBitmap') return idOf(data);
  if (type === 'HTMLImageElement')
    return mix(idOf(data), crc32OfText((data as Picture).currentSrc!.slice(-256)));
  return 'byteLength' in data ? data : undefined;
}
