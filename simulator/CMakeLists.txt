add_subdirectory(layout)

# Pictures. The runner draws them without the simulator, and so with its own copy of the counters' rules.
file(GLOB pictures CONFIGURE_DEPENDS draw/*.cpp)
list(FILTER pictures EXCLUDE REGEX "/(chart|svg|timeline)\\.cpp$")
add_library(tilebook_draw STATIC ${pictures} draw/svg.cpp analysis/memory_cost.cpp)
target_link_libraries(tilebook_draw PUBLIC tilebook_layout tilebook_cuda_headers)
target_compile_options(tilebook_draw PRIVATE -O0)
target_precompile_headers(tilebook_draw PRIVATE <fmt/format.h> <algorithm> <cmath> <map> <span> <vector>)

# Instruction families register themselves, so this is an object library: a static one would drop them.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM sources ${pictures})
list(FILTER sources EXCLUDE REGEX "/layout/[^/]*$")
add_library(tilebook_simulator OBJECT ${sources})
target_link_libraries(tilebook_simulator PUBLIC tilebook_options tilebook_cuda_headers fmt::fmt nlohmann_json::nlohmann_json)

# Each of these folders is compiled as one file, which spares reading its headers again, so its
# files cannot share a private name. Instruction families stay apart: adding one minds no other.
foreach(folder analysis machine runtime runtime/api)
  file(GLOB group CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(tilebook_simulator PRIVATE ${group})
  cmake_path(GET folder FILENAME name)
  set_source_files_properties(${group} PROPERTIES UNITY_GROUP ${name})
endforeach()
set_target_properties(tilebook_simulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

include(runtime/toolkit/toolkit.cmake)
tilebook_read_toolkit(tilebook_simulator)

# Optimised in every build type: it is some twenty times slower without. Its integers wrap as PTX's do.
target_compile_options(tilebook_simulator PRIVATE -O3 -fwrapv -fno-math-errno -fno-trapping-math ${TILEBOOK_VECTOR_FLAGS})

# GCC would clear a warp's worth of values with `rep stos`, which is slow to start, and copy them in
# halves of a vector, which stalls the whole loads that follow. .clang-tidy lists these flags too.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(tilebook_simulator PRIVATE
    -mmemset-strategy=vector_loop:1024:noalign,libcall:-1:noalign -mmove-max=256 -mstore-max=256)
endif()

# Reading these again for every file would be half of the build.
target_precompile_headers(tilebook_simulator PRIVATE
  <fmt/format.h> <fmt/ranges.h> <algorithm> <cmath> <cstring> <deque> <functional> <list> <map> <memory>
  <optional> <span> <unordered_map> <vector>)

# Preloaded, this library takes the place of the CUDA runtime, whose name it must therefore have.
add_library(tilebook_stand_in SHARED)
target_link_libraries(tilebook_stand_in PRIVATE tilebook_simulator)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map")
target_link_options(tilebook_stand_in PRIVATE "LINKER:--version-script=${exports}" LINKER:--no-undefined)
set_target_properties(tilebook_stand_in PROPERTIES
  OUTPUT_NAME cudart
  SOVERSION 13
  LINK_DEPENDS "${exports}"
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/simulator")
