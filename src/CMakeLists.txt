find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}" NASHGRAPH_X86)

pybind11_add_module(_processor NO_EXTRAS processor.cpp)
target_compile_features(_processor PRIVATE cxx_std_17)
install(TARGETS _processor DESTINATION nashgraph/_base)

option(NASHGRAPH_AVX512 "Build that module too; a package without it needs a processor without it" ON)

set(levels baseline)
if(NASHGRAPH_X86)
  list(APPEND levels avx2)
  if(NASHGRAPH_AVX512)
    list(APPEND levels avx512)
  endif()
  target_compile_definitions(_processor PRIVATE NASHGRAPH_X86)
endif()

foreach(level IN LISTS levels)
  nashgraph_add_core(core_${level} ${level})
  pybind11_add_module(_core_${level} NO_EXTRAS module.cpp)
  target_compile_definitions(_core_${level} PRIVATE NASHGRAPH_MODULE=_core_${level})
  target_link_libraries(_core_${level} PRIVATE core_${level})
  # Standard library templates ignore hidden visibility; this keeps them to their own level too.
  target_link_options(_core_${level} PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>")
  install(TARGETS _core_${level} DESTINATION nashgraph/_base)
endforeach()
