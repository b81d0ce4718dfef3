// A CUDA C++ program with two threads, several streams, a graph and NVTX ranges. It prints its result, and
// what CUDA's events say of one long kernel.
#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace demo {

template <typename Number, int Factor>
__global__ void scale(Number* values) {
  __shared__ Number tile[256];
  tile[threadIdx.x] = values[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  values[blockIdx.x * 256 + threadIdx.x] = tile[255 - threadIdx.x] * Factor + 1;
}

__global__ void churn(unsigned* values, int rounds) {
  unsigned value = values[threadIdx.x];
  for (int i = 0; i < rounds; i++) value = value * value + 12345;
  values[threadIdx.x] = value;
}

__global__ void nothing() {}

}  // namespace demo

int launchTiny(int count) {
  for (int i = 0; i < count; i++) demo::nothing<<<1, 1>>>();
  std::puts("{}");
  return cudaDeviceSynchronize();
}

// With an argument, it only launches that many kernels, each too short to keep the GPU busy until the next.
int main(int count, char** arguments) {
  if (count > 1) return launchTiny(std::atoi(arguments[1]));
  constexpr int kStreams = 3;
  constexpr int kBlocks = 64;
  constexpr int kCount = 256 * kBlocks;
  std::vector<unsigned> host(kStreams * kCount, 1);
  unsigned* values = nullptr;
  cudaMalloc(&values, 4 * host.size());
  cudaMemcpy(values, host.data(), 4 * host.size(), cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  cudaStream_t streams[kStreams];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);

  const auto steps = [&](int stream) {
    for (int step = 0; step < 100; step++) {
      nvtxRangePushA("step");
      for (int i = 0; i < 5; i++)
        demo::scale<unsigned, 3><<<kBlocks, 256, 0, streams[stream]>>>(values + stream * kCount);
      nvtxRangePop();
    }
  };
  std::thread other(steps, 1);
  steps(2);
  other.join();

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 50; i++) demo::scale<unsigned, 5><<<kBlocks, 256, 0, streams[0]>>>(values);
  cudaMemcpyAsync(values, values + kCount / 2, 1024, cudaMemcpyDeviceToDevice, streams[0]);
  cudaStreamEndCapture(streams[0], &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  nvtxRangePushA("graphs");
  for (int i = 0; i < 20; i++) cudaGraphLaunch(executable, streams[0]);
  nvtxRangePop();
  cudaDeviceSynchronize();

  // The first launch keeps the GPU busy, so that the second starts right after its event.
  cudaEvent_t events[2];
  for (cudaEvent_t& event : events) {
    cudaEventCreate(&event);
    demo::churn<<<1, 256>>>(values, 1'000'000);
    cudaEventRecord(event);
  }
  cudaMemcpy(host.data(), values, 4 * host.size(), cudaMemcpyDeviceToHost);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, events[0], events[1]);
  unsigned result = 0;
  for (const unsigned value : host) result = result * 31 + value;
  std::printf("{\"result\": %u, \"churnNs\": %.0f}\n", result, 1e6 * milliseconds);
  const bool failed = cudaGetLastError() != cudaSuccess;
  cudaDeviceReset();
  return failed ? 1 : 0;
}
