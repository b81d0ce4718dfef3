// For code that runs in a page, where there is no Buffer.

/** String.fromCharCode() takes its bytes as arguments, of which there can be only so many. */
const PIECE_BYTES = 8192;

/** The page may replace it. */
const { btoa } = globalThis;

export function toBase64(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += PIECE_BYTES)
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + PIECE_BYTES)) as string;
  return btoa(text);
}
