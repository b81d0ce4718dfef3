import type { GpuMetric } from '../../../format/gpu-metrics';

export interface NvidiaMetric {
  /** What CUPTI may call it. The first name that a GPU has, and that fits the pass, is taken. */
  readonly names: readonly string[];
  /** The value that stands for a share of 1. Without it, that is the peak of the memory. */
  readonly whole?: number;
}

const percentOf = (...counters: string[]): NvidiaMetric => ({
  names: counters.map((counter) => `${counter}.avg.pct_of_peak_sustained_elapsed`),
  whole: 100,
});

/** A request to L2 can bring this many sectors of 32 bytes. */
const SECTORS_OF_A_REQUEST = 4;

/** Where not all fit one pass, the last are left out. */
export const NVIDIA_METRICS: Record<GpuMetric, NvidiaMetric> = {
  memoryRead: { names: ['dram__bytes_read.sum.per_second', 'dram__bytes_op_read.sum.per_second'] },
  memoryWrite: { names: ['dram__bytes_write.sum.per_second', 'dram__bytes_op_write.sum.per_second'] },
  multiprocessors: percentOf('sm__cycles_active'),
  occupancy: percentOf('sm__warps_active_realtime', 'tpc__warps_active_realtime'),
  issue: percentOf('sm__inst_executed_realtime'),
  switching: percentOf('gpu__gr_cycles_active_cmd_ctxsw'),
  tensorCores: percentOf('sm__pipe_tensor_cycles_active_realtime', 'sm__pipe_tensor_cycles_active'),
  l2: percentOf('lts__t_sectors_srcunit_tex'),
  l2Sectors: { names: ['lts__t_sectors_srcunit_tex.avg.per_cycle_elapsed'], whole: SECTORS_OF_A_REQUEST },
  l2Requests: { names: ['lts__t_requests_srcunit_tex.avg.per_cycle_elapsed'], whole: 1 },
  l1: percentOf('l1tex__data_pipe_lsu_wavefronts'),
  threadIssue: percentOf('sm__thread_inst_executed_pred_on_realtime'),
  specialFunctions: percentOf('sm__inst_executed_pipe_xu_realtime'),
};
