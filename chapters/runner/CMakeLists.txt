# What chapters, workers and the command share. It calls only functions that the simulator has.
file(GLOB sources CONFIGURE_DEPENDS problem/*.cpp checking/*.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(tilebook_runner SHARED ${sources})
target_link_libraries(tilebook_runner PUBLIC
  tilebook_options CUDA::cudart fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

add_executable(tilebook-check checking/worker_main.cpp)
target_link_libraries(tilebook-check PRIVATE tilebook_runner)

add_library(tilebook_stopwatch STATIC timing/stopwatch.cpp timing/flush.cu)
tilebook_choose_architectures(timing/flush.cu)
target_link_libraries(tilebook_stopwatch PUBLIC tilebook_runner)

add_executable(tilebook-benchmarks timing/contest.cpp timing/worker_main.cpp)
target_link_libraries(tilebook-benchmarks PRIVATE tilebook_stopwatch benchmark::benchmark)

file(GLOB sources CONFIGURE_DEPENDS command/*.cpp)
list(FILTER sources EXCLUDE REGEX "(main|options)\\.cpp$")
add_library(tilebook_commands STATIC ${sources})
target_link_libraries(tilebook_commands PUBLIC tilebook_runner tilebook_tuning Threads::Threads)
set_source_files_properties(command/places.cpp PROPERTIES COMPILE_DEFINITIONS TILEBOOK_ROOT="${PROJECT_SOURCE_DIR}")
# Nothing here is hot, and optimising it would only lengthen a reader's first build.
target_compile_options(tilebook_commands PUBLIC -O0)

add_subdirectory(running)
add_subdirectory(drawing)

file(GLOB sources CONFIGURE_DEPENDS explaining/*.cpp)
add_library(tilebook_explaining STATIC ${sources})
target_link_libraries(tilebook_explaining PUBLIC tilebook_commands tilebook_draw)

add_subdirectory(exercising)
add_subdirectory(tuning)
add_subdirectory(peers)

# Reading these again for every file would be a third of the command's build.
target_precompile_headers(tilebook_commands PRIVATE
  <fmt/format.h> <fmt/ranges.h> <algorithm> <filesystem> <functional> <nlohmann/json.hpp> <span>)
foreach(part drawing exercising explaining running tune)
  target_precompile_headers(tilebook_${part} REUSE_FROM tilebook_commands)
endforeach()

add_executable(tilebook command/main.cpp command/options.cpp)
target_link_libraries(tilebook PRIVATE tilebook_exercising tilebook_tune)
target_link_libraries(tilebook PRIVATE tilebook_commands tilebook_drawing tilebook_explaining tilebook_running CLI11::CLI11)

if(TILEBOOK_INSTALL)
  include(install.cmake)
endif()
