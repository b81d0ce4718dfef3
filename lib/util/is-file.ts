import { statSync } from 'node:fs';

/** Whether it is an ordinary file. It never throws. */
export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
