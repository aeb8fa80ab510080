# memsys_link(<target> [REPLACE_MALLOC]), for a program or a shared library with kernels.
function(memsys_link target)
  cmake_parse_arguments(PARSE_ARGV 1 arg REPLACE_MALLOC "" "")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "memsys_link takes a target and REPLACE_MALLOC, not ${arg_UNPARSED_ARGUMENTS}")
  endif()
  set(files nrt)
  if(arg_REPLACE_MALLOC)
    list(APPEND files malloc)
  endif()

  # The runtime gets the target's architectures, and none of its other options.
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
  # nvcc names an object's symbols after its source's path. If a program and its shared library had
  # the same, the library's kernels would never be registered.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.memsys")
  get_target_property(ptx_folder memsys::memsys MEMSYS_PTX_DIR)
  foreach(file IN LISTS files)
    set(source "${folder}/${file}.cu")
    set(object "${folder}/${file}.o")
    configure_file("${ptx_folder}/${file}.cu" "${source}" COPYONLY)
    add_custom_command(OUTPUT "${object}" DEPENDS "${source}" VERBATIM
      COMMAND "${CMAKE_CUDA_COMPILER}" -dc -Xcompiler=-fPIC ${flags} ${own_flags} "${source}" -o "${object}")
    target_sources(${target} PRIVATE "${object}")
  endforeach()
  target_link_options(${target} PRIVATE "$<DEVICE_LINK:-Xnvlink=--ignore-host-info>")
  # Without it, these releases miscompile recursion in relocatable code.
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.4)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--position-independent-code=true>")
  endif()
  set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
  # The property serves a target whichever form of target_link_libraries it uses.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES memsys::memsys)
  # Installing drops the build's path to the library. This finds it where the package has it.
  get_target_property(rpath memsys::memsys MEMSYS_INSTALL_RPATH)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${rpath})
endfunction()
