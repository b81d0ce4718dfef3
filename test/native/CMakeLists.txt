# Test programs in C++. The client opens the Vulkan loader at run time.
add_executable(vulkan_client client.cc gpu.cc recorder.cc)
target_link_libraries(vulkan_client PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(vulkan_client PRIVATE VK_NO_PROTOTYPES NOMINMAX)

add_executable(spirv_fuzz spirv_fuzz.cc ../../native/layer/spirv.cc)
target_include_directories(spirv_fuzz PRIVATE ../../native)

add_library(nvml_stand_in MODULE nvml.cc)
set_target_properties(nvml_stand_in PROPERTIES
  CXX_STANDARD 17 PREFIX "" OUTPUT_NAME libnvidia-ml SUFFIX .so.1 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY "$<1:${output_dir}/nvml>")

set_target_properties(vulkan_client spirv_fuzz PROPERTIES
  CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON RUNTIME_OUTPUT_DIRECTORY "$<1:${output_dir}>")
