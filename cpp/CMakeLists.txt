# The core as a plain C++ library, with its tests and benchmarks.

set(NASHGRAPH_ISA baseline CACHE STRING "Instruction set: baseline, avx2 or avx512")
option(NASHGRAPH_TESTS "Build the tests, if GoogleTest is found" ON)
option(NASHGRAPH_BENCHMARKS "Build the benchmarks; needs Google Benchmark" OFF)
option(NASHGRAPH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

nashgraph_add_core(nashgraph ${NASHGRAPH_ISA})
add_library(nashgraph::nashgraph ALIAS nashgraph)

if(NASHGRAPH_SANITIZE)
  set(sanitizers -fsanitize=address,undefined)
  target_compile_options(nashgraph PUBLIC ${sanitizers} -fno-sanitize-recover=all
                                          -D_GLIBCXX_ASSERTIONS)
  target_link_options(nashgraph PUBLIC ${sanitizers})
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/nashgraph")
configure_file(cmake/config.cmake.in nashgraphConfig.cmake @ONLY)
write_basic_package_version_file(nashgraphConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS nashgraph EXPORT nashgraphTargets)
install(EXPORT nashgraphTargets NAMESPACE nashgraph:: DESTINATION "${package_dir}")
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/nashgraphConfig.cmake"
              "${CMAKE_CURRENT_BINARY_DIR}/nashgraphConfigVersion.cmake"
        DESTINATION "${package_dir}")
install(FILES ../LICENSE ../NOTICES.md third_party/eigen/COPYING.MPL2 TYPE DOC)

if(NASHGRAPH_TESTS)
  find_package(GTest)
  if(GTest_FOUND)
    add_subdirectory(tests)
  else()
    message(WARNING "No GoogleTest: the tests will not be built")
  endif()
endif()
if(NASHGRAPH_BENCHMARKS)
  add_subdirectory(../benchmarks/cpp benchmarks)
endif()
