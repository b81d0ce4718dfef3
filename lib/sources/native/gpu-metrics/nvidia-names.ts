import type { GpuMetric } from '../../../format/gpu-metrics';

const percent = (...counters: string[]): string[] =>
  counters.map((counter) => `${counter}.avg.pct_of_peak_sustained_elapsed`);

/**
 * What CUPTI may call each metric. The first name that a GPU has, and that fits the pass, is taken. So where not all
 * fit, the last metrics are left out. Each gives per cent of the peak, and those of memory bytes a second.
 */
export const NVIDIA_NAMES: Record<GpuMetric, readonly string[]> = {
  memoryRead: ['dram__bytes_read.sum.per_second', 'dram__bytes_op_read.sum.per_second'],
  memoryWrite: ['dram__bytes_write.sum.per_second', 'dram__bytes_op_write.sum.per_second'],
  multiprocessors: percent('sm__cycles_active'),
  occupancy: percent('sm__warps_active_realtime', 'tpc__warps_active_realtime'),
  issue: percent('sm__inst_executed_realtime'),
  switching: percent('gpu__gr_cycles_active_cmd_ctxsw'),
  tensorCores: percent('sm__pipe_tensor_cycles_active_realtime', 'sm__pipe_tensor_cycles_active'),
  l2: percent('lts__t_sectors'),
  l2Requests: percent('lts__t_requests'),
  l1: percent('l1tex__data_pipe_lsu_wavefronts'),
  threadIssue: percent('sm__thread_inst_executed_pred_on_realtime'),
  specialFunctions: percent('sm__inst_executed_pipe_xu_realtime'),
  alu: percent('sm__inst_executed_pipe_alu_realtime'),
  texSectors: percent('lts__t_sectors_srcunit_tex'),
  texRequests: percent('lts__t_requests_srcunit_tex'),
};

/** The most bytes that the memory can move in a second, at its present clock. */
export const PEAK_NAMES = ['dram__bytes_read', 'dram__bytes_op_read'].map(
  (counter) => `${counter}.sum.peak_sustained_elapsed.per_second`,
);
