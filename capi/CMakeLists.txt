# memsys for CMake. Add this folder with add_subdirectory or FetchContent (SOURCE_SUBDIR capi), then
#
#   memsys_link(<target> [REPLACE_MALLOC])
#
# for a program or a shared library with kernels. Host code alone can link memsys::memsys.
cmake_minimum_required(VERSION 3.20)
project(memsys LANGUAGES NONE)

set(MEMSYS_LIBRARY "" CACHE FILEPATH "A libmemsys.so of this release. If empty, cargo builds one.")
get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)

add_library(memsys::memsys SHARED IMPORTED GLOBAL)
if(MEMSYS_LIBRARY)
  set(library "${MEMSYS_LIBRARY}")
else()
  find_program(MEMSYS_CARGO cargo REQUIRED)
  set(library "${CMAKE_CURRENT_BINARY_DIR}/release/libmemsys.so")
  add_custom_target(memsys_cargo
    COMMAND "${MEMSYS_CARGO}" build --release --locked --package memsys-capi
            --target-dir "${CMAKE_CURRENT_BINARY_DIR}"
    BYPRODUCTS "${library}" WORKING_DIRECTORY "${root}" USES_TERMINAL VERBATIM)
  add_dependencies(memsys::memsys memsys_cargo)
endif()
set_target_properties(memsys::memsys PROPERTIES
  IMPORTED_LOCATION "${library}"
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include;${root}/include")

function(memsys_link target)
  cmake_parse_arguments(PARSE_ARGV 1 arg REPLACE_MALLOC "" "")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "memsys_link takes a target and REPLACE_MALLOC, not ${arg_UNPARSED_ARGUMENTS}")
  endif()
  set(files nrt)
  if(arg_REPLACE_MALLOC)
    list(APPEND files malloc)
  endif()

  # CMake has no rule for PTX, so nvcc makes objects of it, for the target's architectures.
  get_target_property(architectures ${target} CUDA_ARCHITECTURES)
  if(architectures MATCHES "^(native|all|all-major)$")
    set(flags -arch=${architectures})
  elseif(architectures)
    list(TRANSFORM architectures REPLACE "-(real|virtual)$" "")
    list(REMOVE_DUPLICATES architectures)
    foreach(architecture IN LISTS architectures)
      list(APPEND flags "-gencode=arch=compute_${architecture},code=[sm_${architecture},compute_${architecture}]")
    endforeach()
  endif()
  separate_arguments(own_flags NATIVE_COMMAND "${CMAKE_CUDA_FLAGS}")
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
  endif()
  foreach(file IN LISTS files)
    set(ptx "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../ptx/${file}.ptx")
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.memsys_${file}.o")
    add_custom_command(OUTPUT "${object}" DEPENDS "${ptx}" VERBATIM
      COMMAND "${CMAKE_CUDA_COMPILER}" -dc -Xcompiler=-fPIC ${flags} ${own_flags} "${ptx}" -o "${object}")
    target_sources(${target} PRIVATE "${object}")
  endforeach()
  set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
  # The property serves a target whichever form of target_link_libraries it uses.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES memsys::memsys)
endfunction()
