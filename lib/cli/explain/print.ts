import { MAX_WIDTH, PLAIN, type Terminal, terminalOf } from '../../outputs/terminal';
import { BrokenPipe, type Destination } from '../destination';

export const terminalFor = ({ isTerminal }: Destination): Terminal =>
  isTerminal ? terminalOf(process.stdout) : { width: MAX_WIDTH, style: PLAIN, isLog: true };

/** Writes all that the destination is to get. */
export function print(destination: Destination, text: string): void {
  try {
    destination.write(text);
  } catch (error) {
    if (!(error instanceof BrokenPipe)) throw error;
  } finally {
    destination.close();
  }
}
