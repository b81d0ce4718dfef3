// CUDA C++ whose records are out of the ordinary. The argument names one of the cases in main(). It prints
// what its kernels have counted.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

namespace {

void check(int result) {
  if (result != 0) std::exit(result);
}

__managed__ int counts[3];
cudaStream_t stream;

}  // namespace

__global__ void count(int which) { counts[which]++; }

__global__ void countAndRepeat(cudaGraphConditionalHandle condition, int rounds) {
  cudaGraphSetConditional(condition, ++counts[2] % rounds != 0);
}

__global__ void spin(unsigned long long ns) {
  const auto now = [] {
    unsigned long long value;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(value));
    return value;
  };
  for (const unsigned long long end = now() + ns; now() < end;) {
  }
}

__global__ void launchGraph(cudaGraphExec_t graph) { cudaGraphLaunch(graph, cudaStreamGraphTailLaunch); }

__noinline__ __device__ void launchSpin(unsigned long long ns) { spin<<<1, 1>>>(ns); }
__global__ void launchChild(unsigned long long ns) { launchSpin(ns); }

template <int Size>
struct Extent {};
template <typename... Extents>
struct Layout {};
template <int... Sizes>
Layout<Extent<5000 + Sizes>...> layoutOf(std::integer_sequence<int, Sizes...>);
struct Transposed {};

template <typename Order, typename Shape>
__global__ void withLongName() {}

namespace {

template <typename Launch>
cudaGraph_t capture(Launch launch, cudaGraph_t graph = nullptr) {
  if (graph == nullptr) check(cudaGraphCreate(&graph, 0));
  check(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  launch();
  check(cudaStreamEndCapture(stream, &graph));
  return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned flags = 0) {
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiateWithFlags(&executable, graph, flags));
  return executable;
}

void runLoop(int rounds, int launches) {
  cudaGraph_t graph = capture([] { count<<<1, 1, 0, stream>>>(0); });
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  check(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t nodes[2];
  size_t one = 1;
  check(cudaGraphGetNodes(graph, nodes, &one));
  check(cudaGraphAddNode(&nodes[1], graph, nodes, nullptr, 1, &loop));
  capture(
      [&] {
        count<<<1, 1, 0, stream>>>(1);
        countAndRepeat<<<1, 1, 0, stream>>>(loop.conditional.handle, rounds);
      },
      loop.conditional.phGraph_out[0]);
  cudaGraphExec_t executable = instantiate(graph);
  for (int i = 0; i < launches; i++) check(cudaGraphLaunch(executable, stream));
}

void launchFromGpu() {
  constexpr unsigned kFlags = cudaGraphInstantiateFlagDeviceLaunch;
  cudaGraphExec_t inner = instantiate(capture([] { spin<<<1, 1, 0, stream>>>(20'000'000); }), kFlags);
  check(cudaGraphUpload(inner, stream));
  cudaGraphExec_t outer = instantiate(capture([&] { launchGraph<<<1, 1, 0, stream>>>(inner); }), kFlags);
  for (int i = 0; i < 5; i++) check(cudaGraphLaunch(outer, stream));
}

}  // namespace

int main(int, char** arguments) {
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const std::string name = arguments[1];
  if (name == "loop") runLoop(40, 3);
  if (name == "many-loops") runLoop(100, 16'000);
  if (name == "graph-from-gpu") launchFromGpu();
  for (int i = 0; name == "kernel-from-gpu" && i < 5; i++) launchChild<<<1, 1, 0, stream>>>(20'000'000);
  if (name == "long-name")
    withLongName<Transposed, decltype(layoutOf(std::make_integer_sequence<int, 150>()))><<<1, 1>>>();
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  std::printf("{\"counts\": [%d, %d, %d]}\n", counts[0], counts[1], counts[2]);
}
