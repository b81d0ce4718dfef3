# Test programs in C++. They open the Vulkan loader at run time.
add_executable(vulkan_client client.cc gpu.cc recorder.cc)
target_link_libraries(vulkan_client PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(vulkan_client PRIVATE VK_NO_PROTOTYPES NOMINMAX)
set_target_properties(vulkan_client PROPERTIES
  CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON RUNTIME_OUTPUT_DIRECTORY "$<1:${output_dir}>")
