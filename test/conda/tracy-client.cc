// Sends known zones through Tracy's own client. It first prints the size of each of the client's events.

#include <cstdint>
#include <cstdio>

#include "common/TracyQueue.hpp"
#include "tracy/TracyC.h"

int main() {
  for (const size_t size : tracy::QueueDataSize) std::printf("%zu ", size);
  std::fflush(stdout);

  static const ___tracy_source_location_data kHost{"request", "serve", "app.js", 3, 0};
  static const ___tracy_source_location_data kPass{"pass", "label", "app.js", 5, 0};
  static const ___tracy_source_location_data kBlur{"blur", "dispatch", "blur.wgsl", 7, 0};
  const uint8_t kVulkan = 2;
  const uint8_t context = 0;
  ___tracy_emit_gpu_new_context_serial({0, 1.0F, context, 0, kVulkan});
  ___tracy_emit_gpu_context_name_serial({context, "main", 4});

  const auto begin = [](const ___tracy_source_location_data& location, int64_t time) {
    ___tracy_emit_gpu_zone_begin_serial({reinterpret_cast<uint64_t>(&location), 0, context});
    ___tracy_emit_gpu_time_serial({time, 0, context});
  };
  const auto end = [](int64_t time) {
    ___tracy_emit_gpu_zone_end_serial({1, context});
    ___tracy_emit_gpu_time_serial({time, 1, context});
  };
  const TracyCZoneCtx request = ___tracy_emit_zone_begin(&kHost, 1);
  // Enough for several blocks, whose matches reach into the one before.
  for (int64_t i = 0; i < 10000; i++) {
    begin(kPass, 100000 * i);
    begin(kBlur, 100000 * i + 10);
    end(100000 * i + 10 + i);
    end(100000 * i + 50000);
  }
  ___tracy_emit_zone_end(request);
  ___tracy_emit_frame_mark("steps");
  const char* const plot = "utilization";
  ___tracy_emit_plot_config(plot, TracyPlotFormatPercentage, 0, 1, 0);
  ___tracy_emit_plot(plot, 37.5);
  ___tracy_emit_message("done", 4, 0);
}
