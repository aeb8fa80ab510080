cmake_minimum_required(VERSION 3.20)
project(lists LANGUAGES CXX CUDA)

add_subdirectory(.. memsys)

add_executable(lists lists.cu)
memsys_link(lists REPLACE_MALLOC)
