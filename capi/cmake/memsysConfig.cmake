# What find_package(memsys) gives: memsys_link, and memsys::memsys for host code alone.
if(NOT TARGET memsys::memsys)
  get_filename_component(_memsys_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(memsys::memsys SHARED IMPORTED)
  set_target_properties(memsys::memsys PROPERTIES
    IMPORTED_LOCATION "${_memsys_prefix}/lib/libmemsys.so"
    INTERFACE_INCLUDE_DIRECTORIES "${_memsys_prefix}/include"
    MEMSYS_PTX_DIR "${_memsys_prefix}/share/memsys"
    MEMSYS_INSTALL_RPATH "$ORIGIN/../lib;${_memsys_prefix}/lib")
  unset(_memsys_prefix)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/memsys_link.cmake")
