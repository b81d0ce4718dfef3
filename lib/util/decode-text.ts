/** Windows PowerShell and Notepad may save UTF-16. Each decoder drops its byte-order mark. */
export function decodeText(bytes: Buffer): string {
  const isBigEndian = bytes[0] === 0xfe || bytes[0] === 0;
  if (isBigEndian) bytes.swap16();
  const encoding = bytes[0] === 0xff || bytes[1] === 0 ? 'utf-16le' : 'utf-8';
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}
