# Built with the package, so that it is tested. In a project of its own, the folder to include is
#   node -p "require('gpu-tracer').includeDir"
find_library(VULKAN_LIBRARY vulkan)
if(NOT VULKAN_LIBRARY)
  return()
endif()

foreach(name fill fill_untraced)
  add_library(${name} MODULE fill.cc)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".node")
  target_include_directories(${name} PRIVATE ../../native/include)
  target_link_libraries(${name} PRIVATE node_api Threads::Threads "${VULKAN_LIBRARY}")
endforeach()
target_compile_definitions(fill_untraced PRIVATE GPU_TRACER_DISABLE)
