// `tracy ZONES` takes a turn for each line on stdin. It prints the nanoseconds of host time that TracyVkZone
// and TracyVkCollect take for a zone: for the line "empty" an empty one, and otherwise one around a dispatch,
// less the dispatch.
//
// A stand-in viewer drains Tracy's queue, so that its memory stays warm. Only the recording thread is timed,
// which leaves out what Tracy's own thread spends. Run it with no network: Tracy's client broadcasts.

#include <arpa/inet.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <iostream>
#include <string>
#include <thread>

#include "gpu.h"

#define TRACY_VK_USE_SYMBOL_TABLE
#include <common/TracyProtocol.hpp>
#include <tracy/TracyVulkan.hpp>

namespace {

constexpr uint16_t kPort = 8086;

void drain() {
  const sockaddr_in address{AF_INET, htons(kPort), {htonl(INADDR_LOOPBACK)}, {}};
  const int viewer = socket(AF_INET, SOCK_STREAM, 0);
  ifreq loopback{};
  std::copy_n("lo", 3, loopback.ifr_name);
  loopback.ifr_flags = IFF_UP;
  ioctl(viewer, SIOCSIFFLAGS, &loopback);
  while (connect(viewer, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) usleep(10'000);
  const uint32_t version = tracy::ProtocolVersion;
  send(viewer, tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize, 0);
  send(viewer, &version, sizeof version, 0);
  static std::array<char, 1 << 20> bytes;
  while (recv(viewer, bytes.data(), bytes.size(), 0) > 0) continue;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const int zones = std::stoi(argv[1]);
  std::thread(drain).detach();
  for (int tries = 0; !TracyIsConnected; tries++) {
    if (tries == 1000) return 1;
    usleep(10'000);
  }

  const bench::Gpu gpu;
  VkCommandBuffer commands = gpu.newCommandBuffer();
  TracyVkCtx context = TracyVkContextCalibrated(gpu.instance, gpu.physical, gpu.device, gpu.queue, commands,
                                                gpu.getInstanceProcAddr, gpu.getDeviceProcAddr);
  const auto timed = [&](auto record) {
    gpu.begin(commands);
    gpu.record(commands, {});
    const double ns = bench::elapsedNs(record);
    gpu.end(commands);
    gpu.submit(commands);
    gpu.wait();
    return ns;
  };
  const auto traced = [&](auto work) {
    const double recordNs = timed([&] {
      for (int i = 0; i < zones; i++) {
        TracyVkZone(context, commands, "zone");
        work();
      }
    });
    return recordNs + timed([&] { TracyVkCollect(context, commands); });
  };
  const auto dispatch = [&] { gpu.dispatch(commands); };
  const auto untraced = [&] {
    for (int i = 0; i < zones; i++) dispatch();
  };
  for (std::string line; std::getline(std::cin, line);) {
    const double ns = line == "empty" ? traced([] {}) : traced(dispatch) - timed(untraced);
    std::printf("%f\n", ns / zones);
    static_cast<void>(std::fflush(stdout));
  }
  // Tracy's exit would wait for the viewer to ask for its strings.
  _exit(0);
}
