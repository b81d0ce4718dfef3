# Test programs in C++. The client opens the Vulkan loader at run time.
add_executable(vulkan_client client.cc gpu.cc recorder.cc)
target_link_libraries(vulkan_client PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(vulkan_client PRIVATE VK_NO_PROTOTYPES NOMINMAX)

add_executable(unruly_client unruly.cc gpu.cc)
target_link_libraries(unruly_client PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(unruly_client PRIVATE VK_NO_PROTOTYPES)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_executable(host_work_client host_work.cc gpu.cc recorder.cc)
  target_link_libraries(host_work_client PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_definitions(host_work_client PRIVATE VK_NO_PROTOTYPES)
  set_target_properties(host_work_client PROPERTIES CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY "$<1:${output_dir}>")
endif()

add_executable(spirv_fuzz spirv_fuzz.cc ../../../native/vulkan/layer/kernels/spirv.cc)
target_include_directories(spirv_fuzz PRIVATE ../../../native)

add_library(nvml_stand_in MODULE nvml.cc)
set_target_properties(nvml_stand_in PROPERTIES
  CXX_STANDARD 17 PREFIX "" OUTPUT_NAME libnvidia-ml SUFFIX .so.1 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY "$<1:${output_dir}/nvml>")

set_target_properties(vulkan_client unruly_client spirv_fuzz PROPERTIES
  CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON RUNTIME_OUTPUT_DIRECTORY "$<1:${output_dir}>")

find_program(GLSLANG glslangValidator)
if(NOT GLSLANG)
  message(STATUS "The ray tracer of the tests is not built: glslangValidator is missing")
  return()
endif()
foreach(stage rgen rmiss rchit)
  string(TOUPPER ${stage} macro)
  add_custom_command(OUTPUT ${stage}.spv.h DEPENDS rays.glsl
    COMMAND "${GLSLANG}" --quiet --target-env vulkan1.2 -S ${stage} -D${macro} --vn k${macro} -o ${stage}.spv.h
      "${CMAKE_CURRENT_SOURCE_DIR}/rays.glsl")
endforeach()
add_executable(ray_client rays.cc gpu.cc rgen.spv.h rmiss.spv.h rchit.spv.h)
target_include_directories(ray_client SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ray_client PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(ray_client PRIVATE VK_NO_PROTOTYPES)
set_target_properties(ray_client PROPERTIES CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY "$<1:${output_dir}>")
