// Settings that give the simulated driver the shape of real hardware. test/driver/README.md lists the keys.
const [GRAPHICS, COMPUTE, TRANSFER, VIDEO_DECODE, OPTICAL_FLOW] = [0x1, 0x2, 0x4, 0x20, 0x100];
const UNIVERSAL = GRAPHICS | COMPUTE | TRANSFER;

const family = (flags, count, validBits = 64) => `${flags}:${count}:${validBits}`;

const profiles = {
  /** The clock, the 34 queues in 5 families and the video family's 32 bits are as measured with driver 580. */
  h200: {
    name: 'Simulated H200',
    families: [
      family(UNIVERSAL, 16),
      family(TRANSFER, 2),
      family(COMPUTE | TRANSFER, 8),
      family(VIDEO_DECODE | TRANSFER, 7, 32),
      family(OPTICAL_FLOW | TRANSFER, 1),
    ],
    calibration: ['KHR', 'EXT'],
    domains: ['host', 'raw'],
    ticks: 1_800_000_000_000_000_000n,
    driftPpm: 4.7,
    deviationNs: 3100,
  },
  /** A 100 MHz counter, and a family of each kind. */
  amd: {
    name: 'Simulated AMD',
    families: [family(UNIVERSAL, 1), family(COMPUTE | TRANSFER, 4), family(TRANSFER, 1)],
    calibration: ['KHR'],
    domains: ['host', 'raw'],
    period: 10,
    driftPpm: -30,
    deviationNs: 2000,
  },
  /** A 19.2 MHz counter of 36 bits, which wraps each hour. */
  intel: {
    name: 'Simulated Intel',
    families: [family(UNIVERSAL, 1, 36)],
    period: 52.0833,
    driftPpm: 20,
    deviationNs: 10_000,
  },
  /** Vulkan 1.1 with neither host query reset nor calibration. */
  mobile: {
    name: 'Simulated mobile GPU',
    apiMinor: 1,
    families: [family(UNIVERSAL, 2, 48)],
    hostQueryReset: false,
    calibration: [],
    period: 52.0833,
    driftPpm: 50,
  },
};

module.exports = { COMPUTE, TRANSFER, UNIVERSAL, family, profiles };
