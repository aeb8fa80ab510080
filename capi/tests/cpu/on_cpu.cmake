# test_on_cpu(<source> <libraries>...) adds the test <name>_on_cpu: the source, from the host's
# compiler with its sanitizers, on the simulated driver.
get_filename_component(simulator "${MEMSYS_LIBRARY}" DIRECTORY)
set(MEMSYS_SIMULATOR "${simulator}/libmemsys_simulator.so" CACHE FILEPATH "What cargo builds of memsys-simulator")
if(NOT EXISTS "${MEMSYS_SIMULATOR}")
  message(FATAL_ERROR "run `cargo build -p memsys-capi -p memsys-simulator`, and set MEMSYS_LIBRARY")
endif()
set(driver "${CMAKE_CURRENT_BINARY_DIR}/driver")
file(MAKE_DIRECTORY "${driver}")
file(CREATE_LINK "${MEMSYS_SIMULATOR}" "${driver}/libcuda.so.1" SYMBOLIC)

function(test_on_cpu source)
  get_filename_component(name ${source} NAME_WE)
  set(name ${name}_on_cpu)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX REPLACE "([a-z_]+)<<<([^>]*)>>>" "cpu::launch(\\1, \\2)" text "${text}")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${text}" @ONLY)

  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_executable(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
  target_compile_definitions(${name} PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  target_compile_options(${name} PRIVATE -include "${CMAKE_CURRENT_SOURCE_DIR}/cpu/cuda_on_cpu.h"
    -Wall -Wextra -Werror ${sanitizers})
  target_link_options(${name} PRIVATE ${sanitizers} "-L${driver}")
  target_link_libraries(${name} ${ARGN} memsys::memsys -l:libcuda.so.1 Threads::Threads)
  add_test(NAME ${name} COMMAND ${name})
  # The simulator frees no module.
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT "LD_LIBRARY_PATH=${driver};ASAN_OPTIONS=detect_leaks=0")
endfunction()
