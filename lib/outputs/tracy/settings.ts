import { GpuTracerError } from '../../util/errors';

const DEFAULT_PORT = 8086;

export interface TracySettings {
  /** 0 for any free port. */
  readonly port: number;
  readonly host: string;
  /** Whether the process waits to exit until a viewer has read everything. */
  readonly wait: boolean;
}

/** Parses a port number. `what` is the flag or variable that the text came from, for the error message. */
export function parsePort(text: string, what: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new GpuTracerError('ERR_INVALID_OPTION', `${what} is "${text}". Give a port from 0 to 65535.`);
}

/** Completes the settings from the variables that Tracy's own client reads, and then from the defaults. */
export function tracySettings(chosen: { port?: number; host?: string; waitAtExit?: boolean }): TracySettings {
  const { TRACY_PORT, TRACY_NO_EXIT } = process.env;
  return {
    port: chosen.port ?? (TRACY_PORT ? parsePort(TRACY_PORT, 'TRACY_PORT') : DEFAULT_PORT),
    host: chosen.host ?? '127.0.0.1',
    wait: chosen.waitAtExit ?? TRACY_NO_EXIT === '1',
  };
}
