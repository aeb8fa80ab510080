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

add_executable(program program.cu)
memsys_link(program)
add_test(NAME program COMMAND program "${CMAKE_CURRENT_SOURCE_DIR}/../../ptx/nrt.ptx")
add_test(NAME example COMMAND lists)
set_tests_properties(example PROPERTIES
  PASS_REGULAR_EXPRESSION "sum 44564480 from 7864320 nodes, 7864320 freed")

string(TOLOWER "$ENV{MEMSYS_REQUIRE}" required)
if(NOT required MATCHES cuda)
  # 6 is MEMSYS_NO_DEVICE.
  set_tests_properties(program example PROPERTIES SKIP_RETURN_CODE 6)
endif()
