# Builds the example and the tests of libmemsys. ctest runs them.
cmake_minimum_required(VERSION 3.20)
project(memsys_tests LANGUAGES C CXX CUDA)
enable_testing()

add_subdirectory(../example example)

add_executable(arguments arguments.c)
set_target_properties(arguments PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(arguments PRIVATE -Wall -Wextra -pedantic -Werror)
target_link_libraries(arguments memsys::memsys)
add_test(NAME arguments COMMAND arguments)
set_tests_properties(arguments PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=)

add_executable(whole_program whole_program.cu)
target_link_libraries(whole_program memsys::memsys)
add_test(NAME whole_program COMMAND whole_program)

add_executable(program program.cu)
memsys_link(program)
add_test(NAME program COMMAND program "${CMAKE_CURRENT_SOURCE_DIR}/../../ptx/nrt.ptx")
add_executable(unmodified unmodified.cu)
set_target_properties(unmodified PROPERTIES CUDA_STANDARD 17)
memsys_link(unmodified REPLACE_MALLOC)
add_test(NAME unmodified COMMAND unmodified)
add_library(library SHARED library.cu)
add_executable(two_modules two_modules.cu)
memsys_link(library)
memsys_link(two_modules)
target_link_libraries(two_modules library)
add_test(NAME two_modules COMMAND two_modules)
add_test(NAME example COMMAND lists)
set_tests_properties(example PROPERTIES
  PASS_REGULAR_EXPRESSION "sum 44564480 from 7864320 nodes, 7864320 freed")

add_test(NAME neighbours COMMAND neighbours)

include(cpu/on_cpu.cmake)
find_package(Threads REQUIRED)
# NVIDIA's wheels have too little of a toolkit for FindCUDAToolkit.
find_library(cudart cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
find_path(cccl cuda/version HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} PATH_SUFFIXES cccl REQUIRED)
set(on_gpu program unmodified two_modules example neighbours)

# A test on a GPU, and the same source as <name>_on_cpu. The rest is a target with its settings.
function(test_on_both source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17 CUDA_STANDARD 17)
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
  target_link_libraries(${name} ${ARGN} memsys::memsys headers "${cudart}" Threads::Threads dl rt)
  add_test(NAME ${name} COMMAND ${name})
  set(on_gpu ${on_gpu} ${name} PARENT_SCOPE)
  test_on_cpu(${source} ${ARGN} headers)
endfunction()

add_library(headers INTERFACE)
target_include_directories(headers INTERFACE . "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(headers SYSTEM INTERFACE "${cccl}" ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

# The table of the kernels that test the containers.
set(cases "${CMAKE_CURRENT_SOURCE_DIR}/../../tests/gpu/containers.cu")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${cases}")
file(READ "${cases}" cases)
string(REGEX MATCHALL "\n(CASE|STARVED)\\([a-z_]+\\)" cases "${cases}")
list(JOIN cases "" cases)
file(CONFIGURE OUTPUT cases.inc CONTENT "${cases}\n")

test_on_both(containers.cu)
test_on_both(rows.cu)
memsys_link(containers)
memsys_link(rows)
test_on_both(pool.cpp)
test_on_both(thrust.cu)
# Thrust makes a reference of a null pointer to choose a system.
target_compile_options(thrust_on_cpu PRIVATE -fno-sanitize=null)
add_library(experimental INTERFACE)
target_compile_definitions(experimental INTERFACE LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE)
test_on_both(resource.cpp experimental)

set(MEMSYS_RMM "" CACHE PATH "A folder in which pip has installed librmm-cu13")
if(MEMSYS_RMM)
  add_library(librmm INTERFACE)
  # RMM comes with its own release of CCCL, which must be found before the toolkit's.
  target_include_directories(librmm SYSTEM INTERFACE "${MEMSYS_RMM}/librmm/include/rapids"
    "${MEMSYS_RMM}/librmm/include" "${MEMSYS_RMM}/rapids_logger/include")
  target_link_libraries(librmm INTERFACE "${MEMSYS_RMM}/librmm/lib64/librmm.so"
    "${MEMSYS_RMM}/rapids_logger/lib64/librapids_logger.so")
  # librmm.so finds its logger only by a path that the program's libraries inherit.
  target_link_options(librmm INTERFACE LINKER:--disable-new-dtags)
  test_on_both(rmm.cpp librmm)
else()
  add_test(NAME rmm COMMAND rmm)
  set_tests_properties(rmm PROPERTIES DISABLED ON)
endif()

# The manual's first example of the containers.
set(page "${CMAKE_CURRENT_SOURCE_DIR}/../../docs/containers.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
file(READ "${page}" page)
string(REGEX MATCH "```cpp\n([^`]*)```" page "${page}")
file(CONFIGURE OUTPUT divisors.cu CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_executable(divisors "${CMAKE_CURRENT_BINARY_DIR}/divisors.cu")
memsys_link(divisors)
test_on_cpu("${CMAKE_CURRENT_BINARY_DIR}/divisors.cu" headers)
set_tests_properties(divisors_on_cpu PROPERTIES PASS_REGULAR_EXPRESSION "^7251 divisors\n$")

test_on_cpu(../example/neighbours.cu headers)
target_compile_definitions(neighbours_on_cpu PRIVATE SIDE=12 RUNS=2)
# Its stand-in for CUB comes first.
target_include_directories(neighbours_on_cpu PRIVATE cpu)

# What a machine with a GPU builds and runs.
set_tests_properties(${on_gpu} whole_program PROPERTIES LABELS gpu)
list(TRANSFORM on_gpu REPLACE "^example$" lists OUTPUT_VARIABLE programs)
add_custom_target(gpu_tests DEPENDS ${programs} whole_program)

string(TOLOWER "$ENV{MEMSYS_REQUIRE}" required)
if(NOT required MATCHES cuda)
  # 6 is MEMSYS_NO_DEVICE.
  set_tests_properties(${on_gpu} PROPERTIES SKIP_RETURN_CODE 6)
endif()
