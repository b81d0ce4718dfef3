# The benchmarks' side of Vulkan: an addon. tracy.cc needs Tracy's client, so bench/tracy-client.js builds it.
find_program(GLSLANG glslangValidator)
if(NOT GLSLANG)
  message(STATUS "The benchmarks are not built: glslangValidator is missing")
  return()
endif()
add_custom_command(OUTPUT work.spv.h DEPENDS work.comp
  COMMAND "${GLSLANG}" --quiet -V --vn kWorkShader -o work.spv.h "${CMAKE_CURRENT_SOURCE_DIR}/work.comp")

add_library(bench_gpu STATIC gpu.cc work.spv.h)
set_target_properties(bench_gpu PROPERTIES POSITION_INDEPENDENT_CODE ON ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
target_include_directories(bench_gpu SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(bench_gpu PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(bench MODULE addon.cc)
set_target_properties(bench PROPERTIES PREFIX "" SUFFIX ".node")
target_link_libraries(bench PRIVATE bench_gpu node_api)
