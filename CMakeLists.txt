# The development build, for Linux (`npm run build`): the layer, the addon, and what the tests and benchmarks need.
# binding.gyp makes the prebuilds from the same sources.json.
cmake_minimum_required(VERSION 3.19)
project(gpu_tracer CXX)

set(GPU_TRACER_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")
option(CMAKE_UNITY_BUILD "Compile the files of each folder of native/ as one, as the prebuilds do" ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The generator expression keeps multi-configuration generators from adding a folder of their own.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}/Release>")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
add_compile_options(-Wall -Wextra)
# As in binding.gyp, which gives the reason.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=400>)
if(GPU_TRACER_SANITIZE)
  add_compile_options(-fsanitize=${GPU_TRACER_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${GPU_TRACER_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_path(VULKAN_INCLUDE_DIR vulkan/vk_layer.h HINTS "$ENV{VULKAN_SDK}/include")
if(NOT VULKAN_INCLUDE_DIR)
  message(FATAL_ERROR "Vulkan's headers are missing. On Debian: sudo apt-get install libvulkan-dev")
endif()
include_directories(SYSTEM "${VULKAN_INCLUDE_DIR}")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sources.json)
function(read_sources list)
  file(READ sources.json json)
  string(JSON files GET "${json}" variables ${list})
  string(REGEX MATCHALL "native/[^\"]+" files "${files}")
  set(${list} ${files} PARENT_SCOPE)
  foreach(file ${files})
    string(REGEX REPLACE "^native/([^/]+).*" "\\1" folder ${file})
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()
read_sources(layer_sources)
read_sources(cuda_sources)
read_sources(addon_sources)
read_sources(linux_sources)

add_library(platform OBJECT ${linux_sources})
set_target_properties(platform PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(platform PUBLIC native)
target_link_libraries(platform PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
# Neither library may be unloaded: both leave exit and fork handlers, and threads, behind.
target_link_options(platform INTERFACE -Wl,-z,nodelete)

# Its hooks need tail calls, in a build for debugging too.
set_source_files_properties(native/vulkan/layer/hooks/unknown_commands.cc PROPERTIES COMPILE_OPTIONS -O2)
add_library(gpu_tracer_layer MODULE ${layer_sources} ${cuda_sources})
set_target_properties(gpu_tracer_layer PROPERTIES PREFIX "")
target_link_libraries(gpu_tracer_layer PRIVATE platform)
target_link_options(gpu_tracer_layer PRIVATE "-Wl,--version-script=${CMAKE_SOURCE_DIR}/native/exports.map")
configure_file(native/vulkan/layer/gpu_tracer_layer.json Release/gpu_tracer_layer.json COPYONLY)
configure_file(native/vulkan/layer/gpu_tracer_implicit_layer.json Release/vulkan/implicit_layer.d/gpu_tracer_layer.json COPYONLY)

add_library(node_api INTERFACE)
target_include_directories(node_api SYSTEM INTERFACE node_modules/node-api-headers/include node_modules/node-addon-api)
target_compile_definitions(node_api INTERFACE NAPI_VERSION=8 NAPI_DISABLE_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(node_api INTERFACE ${CMAKE_JS_LIB})

add_library(gpu_tracer MODULE ${addon_sources} ${CMAKE_JS_SRC})
set_target_properties(gpu_tracer PROPERTIES PREFIX "" SUFFIX ".node")
target_link_libraries(gpu_tracer PRIVATE platform node_api)

set_target_properties(platform gpu_tracer_layer gpu_tracer PROPERTIES UNITY_BUILD_MODE GROUP)

add_subdirectory(test/driver)
add_subdirectory(bench/native)
add_subdirectory(examples/addon)
