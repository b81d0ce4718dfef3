/**
 * Decodes UTF-8 or UTF-16, which Windows PowerShell and Notepad may write, and drops a byte-order mark. It may change
 * `bytes`.
 */
export function decodeText(bytes: Buffer): string {
  const isBigEndian = bytes[0] === 0xfe || bytes[0] === 0;
  if (isBigEndian) bytes.swap16();
  const encoding = bytes[0] === 0xff || bytes[1] === 0 ? 'utf-16le' : 'utf-8';
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}
