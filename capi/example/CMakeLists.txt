cmake_minimum_required(VERSION 3.20)
project(lists LANGUAGES CXX CUDA)

# A project of your own needs only one of these.
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/../cmake/memsys_link.cmake")
  add_subdirectory(.. memsys)
else()
  find_package(memsys REQUIRED)
endif()

add_executable(lists lists.cu)
memsys_link(lists REPLACE_MALLOC)

add_executable(neighbours neighbours.cu)
target_compile_features(neighbours PRIVATE cuda_std_17)
memsys_link(neighbours)

install(TARGETS lists neighbours)
