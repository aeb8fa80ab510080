# memsys for CMake. Install it and use find_package, or add this folder with add_subdirectory or
# FetchContent (SOURCE_SUBDIR capi). Then
#
#   memsys_link(<target> [REPLACE_MALLOC])
#
# for a program or a shared library with kernels. Host code alone can link memsys::memsys.
cmake_minimum_required(VERSION 3.20)
get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
file(STRINGS "${root}/Cargo.toml" version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(memsys VERSION ${version} LANGUAGES NONE)

set(MEMSYS_LIBRARY "" CACHE FILEPATH "A libmemsys.so of this release. If empty, cargo builds one.")

add_library(memsys::memsys SHARED IMPORTED GLOBAL)
if(MEMSYS_LIBRARY)
  set(library "${MEMSYS_LIBRARY}")
else()
  find_program(MEMSYS_CARGO cargo REQUIRED)
  set(library "${CMAKE_CURRENT_BINARY_DIR}/release/libmemsys.so")
  add_custom_target(memsys_cargo ALL
    COMMAND "${MEMSYS_CARGO}" build --release --locked --package memsys-capi
            --target-dir "${CMAKE_CURRENT_BINARY_DIR}"
    BYPRODUCTS "${library}" WORKING_DIRECTORY "${root}" USES_TERMINAL VERBATIM)
  add_dependencies(memsys::memsys memsys_cargo)
endif()

set(sources "${CMAKE_CURRENT_BINARY_DIR}/sources")
foreach(file nrt malloc)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root}/ptx/${file}.ptx")
  file(READ "${root}/ptx/${file}.ptx" body)
  string(FIND "${body}" ".address_size" start)
  string(SUBSTRING "${body}" ${start} -1 body)
  string(REPLACE ".address_size 64\n" "" body "${body}")
  configure_file(cmake/ptx.cu.in "${sources}/${file}.cu" @ONLY)
  configure_file("${root}/ptx/${file}.ptx" "${sources}" COPYONLY)
endforeach()

set_target_properties(memsys::memsys PROPERTIES
  IMPORTED_LOCATION "${library}"
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include;${root}/include"
  MEMSYS_PTX_DIR "${sources}"
  MEMSYS_INSTALL_RPATH "$ORIGIN/../lib")

include(cmake/memsys_link.cmake)

# The package is relocatable, so its own files name these folders and not GNUInstallDirs.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(memsysConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
configure_file(cmake/memsys.pc.in memsys.pc @ONLY)
install(PROGRAMS "${library}" DESTINATION lib RENAME libmemsys.so)
install(DIRECTORY include/ ../include/ DESTINATION include)
install(DIRECTORY "${sources}/" DESTINATION share/memsys)
install(FILES ../LICENSE-APACHE ../LICENSE-MIT DESTINATION share/memsys)
install(FILES cmake/memsysConfig.cmake cmake/memsys_link.cmake
  "${CMAKE_CURRENT_BINARY_DIR}/memsysConfigVersion.cmake" DESTINATION lib/cmake/memsys)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/memsys.pc" DESTINATION lib/pkgconfig)
