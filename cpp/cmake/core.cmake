# nashgraph_add_core(<target> <baseline|avx2|avx512>) builds the core for one instruction set.
# Levels never share a binary: their template instances would break the one-definition rule.

option(NASHGRAPH_UNITY "Compile each folder as one unit; turn it off for quick rebuilds" ON)

find_package(Threads REQUIRED)
# LLVM's OpenMP runtime aborts when a second copy starts, and on macOS PyTorch and conda's NumPy each
# bring one. A Windows wheel would have to carry Microsoft's. Without OpenMP, the core runs the same
# loops on plain threads.
if(NOT APPLE AND NOT WIN32)
  find_package(OpenMP COMPONENTS CXX)
endif()

get_filename_component(NASHGRAPH_CPP "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
file(GLOB_RECURSE NASHGRAPH_SOURCES CONFIGURE_DEPENDS "${NASHGRAPH_CPP}/src/*.cpp")

set(NASHGRAPH_FLAGS_baseline "")
if(MSVC)
  set(NASHGRAPH_FLAGS_avx2 /arch:AVX2)
  set(NASHGRAPH_FLAGS_avx512 /arch:AVX512)
else()
  set(NASHGRAPH_FLAGS_avx2 -mavx2 -mfma)
  set(NASHGRAPH_FLAGS_avx512 ${NASHGRAPH_FLAGS_avx2} -mavx512f -mavx512cd -mavx512dq -mavx512bw
                             -mavx512vl)
endif()

# Lets a target include the core's private headers, compiled as the core is.
function(nashgraph_use_internals target level)
  if(NOT DEFINED NASHGRAPH_FLAGS_${level})
    message(FATAL_ERROR "The instruction set must be baseline, avx2 or avx512, not '${level}'")
  endif()
  target_include_directories(${target} PRIVATE "${NASHGRAPH_CPP}/src")
  target_include_directories(${target} SYSTEM PRIVATE "${NASHGRAPH_CPP}/third_party/eigen")
  target_compile_definitions(${target} PRIVATE EIGEN_DONT_PARALLELIZE)
  target_compile_options(
    ${target} PRIVATE ${NASHGRAPH_FLAGS_${level}}
    "$<$<CXX_COMPILER_ID:MSVC>:/bigobj>"
    "$<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-Wall;-Wextra;-Wno-ignored-attributes;-fno-math-errno>"
    # GCC takes the deliberately undefined vectors in its own AVX-512 headers for mistakes,
    # and loses track of the pointers in Eigen's resize.
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized;-Wno-use-after-free>")
endfunction()

function(nashgraph_add_core target level)
  add_library(${target} STATIC ${NASHGRAPH_SOURCES})
  nashgraph_use_internals(${target} ${level})
  # Most of the build goes into Eigen's templates, which each folder's files then share.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${NASHGRAPH_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS NASHGRAPH_SOURCES)
    if(source MATCHES "/src/([a-z]+)/[a-z_]+.cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
    endif()
  endforeach()
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${NASHGRAPH_CPP}/include>"
                                              "$<INSTALL_INTERFACE:include>")
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS}
                                          $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()
