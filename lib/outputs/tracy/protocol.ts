// The numbers of Tracy's wire protocol, which change with each of its releases.

export const HANDSHAKE_MAGIC = 'TracyPrf';
export const HANDSHAKE_BYTES = HANDSHAKE_MAGIC.length + 4;
export const QUERY_BYTES = 13;

/** The most that one block may hold before it is compressed. */
export const BLOCK_BYTES = 256 * 1024;

export const enum HandshakeStatus {
  Welcome = 1,
  ProtocolMismatch = 2,
  NotAvailable = 3,
}

/** The queries that a viewer may send. Those numbered after `Disconnect` ask for machine code and source files. */
export const enum Query {
  Terminate = 0,
  String = 1,
  ThreadName = 2,
  SourceLocation = 3,
  PlotName = 4,
  FrameName = 5,
  Disconnect = 9,
}

/** The first byte of each event that we send. */
const EVENTS_0_13 = {
  message: 2,
  zoneBegin: 15,
  zoneEnd: 17,
  gpuZoneBegin: 40,
  gpuZoneEnd: 44,
  plotDouble: 47,
  gpuTime: 50,
  gpuContextName: 51,
  terminate: 60,
  keepAlive: 61,
  threadContext: 62,
  gpuTimeSync: 64,
  frameMark: 70,
  sourceLocation: 74,
  gpuNewContext: 82,
  plotConfig: 93,
  singleString: 99,
  string: 104,
  threadName: 105,
  plotName: 106,
  frameName: 110,
};

const EVENTS_0_14: typeof EVENTS_0_13 = {
  message: 2,
  zoneBegin: 19,
  zoneEnd: 25,
  gpuZoneBegin: 50,
  gpuZoneEnd: 54,
  plotDouble: 57,
  gpuTime: 60,
  gpuContextName: 61,
  terminate: 73,
  keepAlive: 74,
  threadContext: 75,
  gpuTimeSync: 77,
  frameMark: 83,
  sourceLocation: 87,
  gpuNewContext: 95,
  plotConfig: 106,
  singleString: 112,
  string: 119,
  threadName: 120,
  plotName: 121,
  frameName: 125,
};

export interface Protocol {
  readonly version: number;
  readonly release: string;
  readonly events: typeof EVENTS_0_13;
  /** True from Tracy 0.14, where host times and single strings come in several widths, and messages have a severity. */
  readonly packed: boolean;
}

export const PROTOCOLS: readonly Protocol[] = [
  { version: 76, release: '0.13', events: EVENTS_0_13, packed: false },
  { version: 82, release: '0.14', events: EVENTS_0_14, packed: true },
];

/** The releases of older protocols that distributions still ship, so that the refusal can name the user's version. */
export const OLDER_RELEASES: Partial<Record<number, string>> = {
  64: '0.10',
  66: '0.11.0',
  69: '0.11.1',
  74: '0.12',
};

export interface Program {
  readonly name: string;
  readonly pid: number;
}

/**
 * The message that accepts a viewer. It declares that times are nanoseconds from 0, and that no code or source file
 * can be fetched.
 */
export function welcome({ name, pid }: Program): Buffer {
  const bytes = Buffer.alloc(1 + 1170);
  bytes[0] = HandshakeStatus.Welcome;
  const fields = bytes.subarray(1);
  fields.writeDoubleLE(1, 0); // nanoseconds per tick
  fields.writeBigUInt64LE(1n, 24); // timer resolution
  fields.writeBigUInt64LE(BigInt(Math.ceil(Date.now() / 1000)), 32);
  fields.writeBigUInt64LE(BigInt(pid), 48);
  fields.write(name, 82, 63);
  fields.write(`Traced by gpu-tracer\nOS: ${process.platform}\nArch: ${process.arch}\n`, 146, 1023);
  return bytes;
}
