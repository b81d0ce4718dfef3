// A Vulkan program that does what JavaScript cannot: vulkan_client threads|devices|fork|exit ROUNDS
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <thread>
#include <vector>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "recorder.h"

namespace client {
namespace {

void Work(Gpu& gpu, const std::string& kernel, long rounds) {
  Recorder recorder(gpu, kernel);
  for (long i = 0; i < rounds; ++i) recorder.Round();
}

void OnFourThreads(const std::function<void(const std::string&)>& body) {
  std::vector<std::thread> threads;
  for (const char* kernel : {"a", "b", "c", "d"}) threads.emplace_back(body, kernel);
  for (std::thread& thread : threads) thread.join();
}

// Four threads record at once, and share the device's queues.
void Threads(long rounds) {
  Gpu gpu;
  OnFourThreads([&](const std::string& kernel) { Work(gpu, kernel, rounds); });
}

// Four threads create, use and destroy instances and devices of their own.
void Devices(long rounds) {
  OnFourThreads([&](const std::string& kernel) {
    for (long i = 0; i < rounds; ++i) {
      Gpu gpu;
      Work(gpu, kernel, 1);
    }
  });
}

// Ends with the device alive, and with results that nothing has collected yet.
[[noreturn]] void Exit(long rounds) {
  Gpu gpu;
  Work(gpu, "a", rounds);
  std::exit(0);
}

#ifndef _WIN32
void InChild(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    std::exit(0);
  }
  int status = -1;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0) std::abort();
}

// Forks children that only exit while another thread is busy in Vulkan, and then one that makes its own
// device.
void Fork(long rounds) {
  Gpu gpu;
  std::thread busy(Work, std::ref(gpu), "parent", rounds);
  for (int i = 0; i < 10; ++i) InChild([] {});
  busy.join();
  InChild([&] {
    Gpu own;
    Work(own, "child", rounds);
  });
  Work(gpu, "parent", rounds);
}
#endif

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  const std::string mode = argc == 3 ? argv[1] : "";
  const long rounds = argc == 3 ? std::strtol(argv[2], nullptr, 10) : 0;
  if (mode == "threads") {
    client::Threads(rounds);
  } else if (mode == "devices") {
    client::Devices(rounds);
  } else if (mode == "exit") {
    client::Exit(rounds);
#ifndef _WIN32
  } else if (mode == "fork") {
    client::Fork(rounds);
#endif
  } else {
    (void)std::fputs("usage: vulkan_client threads|devices|fork|exit ROUNDS\n", stderr);
    return 2;
  }
  return 0;
}
