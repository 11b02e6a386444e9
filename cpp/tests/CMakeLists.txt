file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(nashgraph_tests ${sources})
nashgraph_use_internals(nashgraph_tests ${NASHGRAPH_ISA})
target_link_libraries(nashgraph_tests PRIVATE nashgraph GTest::gtest_main)

include(GoogleTest)
gtest_discover_tests(nashgraph_tests DISCOVERY_MODE PRE_TEST)

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
add_test(NAME Package.Installs
         COMMAND ${CMAKE_COMMAND} --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}")
add_test(NAME Package.BuildsTheExample
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test "${PROJECT_SOURCE_DIR}/examples/cpp"
                 "${CMAKE_CURRENT_BINARY_DIR}/example" --build-generator "${CMAKE_GENERATOR}"
                 --build-options "-DCMAKE_PREFIX_PATH=${prefix}"
                 "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" --test-command example)
set_tests_properties(Package.Installs PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(Package.BuildsTheExample PROPERTIES FIXTURES_REQUIRED installed
                     PASS_REGULAR_EXPRESSION "W_01 = 0.375")
