# The simulated Vulkan driver. Builds alone (cmake -S test/driver -B DIR) or as part of the package.
cmake_minimum_required(VERSION 3.16)
project(gpu_tracer_sim_driver CXX)

find_package(Threads REQUIRED)
set(output_dir "${CMAKE_BINARY_DIR}/Release")

add_library(sim_driver MODULE
  batch_builder.cc calibration.cc command_buffers.cc control.cc device.cc driver.cc entry.cc executor.cc
  instance.cc platform.cc queries.cc queue.cc render_passes.cc resources.cc settings.cc sync.cc work.cc)
target_link_libraries(sim_driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(sim_driver PRIVATE VK_NO_PROTOTYPES NOMINMAX)
# The generator expression keeps multi-configuration generators from adding a folder of their own.
set_target_properties(sim_driver PROPERTIES
  PREFIX "" CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_VISIBILITY_PRESET hidden UNITY_BUILD_BATCH_SIZE 0
  LIBRARY_OUTPUT_DIRECTORY "$<1:${output_dir}>")

file(GENERATE OUTPUT "${output_dir}/sim_driver.json" CONTENT [[{
  "file_format_version": "1.0.0",
  "ICD": { "library_path": "./$<TARGET_FILE_NAME:sim_driver>", "api_version": "1.3.0" }
}
]])

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(sim_host_clock MODULE host_clock.cc)
  target_link_libraries(sim_host_clock PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(sim_host_clock PROPERTIES
    PREFIX "" CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "$<1:${output_dir}>")
endif()

add_subdirectory(../support/native native)
