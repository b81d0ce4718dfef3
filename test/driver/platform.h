// Everything the simulated driver asks of the operating system.
#pragma once

#include <cstdint>

#ifdef _WIN32
#define SIM_EXPORT extern "C" __declspec(dllexport)
#else
#define SIM_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace sim {

// Nanoseconds on the clock of process.hrtime.
int64_t HostNowNs();

// What the host clock of a VkTimeDomainEXT read at `host_ns`, which must be a moment ago at most.
uint64_t HostDomainValue(int domain, int64_t host_ns);

// The VkTimeDomainEXT of HostNowNs.
int NativeHostDomain();

// The loader unloads a driver with its last instance; this one's threads and records outlive that.
void PinLibrary();

// Runs `before` ahead of every fork, then one of the other two. Does nothing where there is no fork.
void OnFork(void (*before)(), void (*in_parent)(), void (*in_child)());

}  // namespace sim
