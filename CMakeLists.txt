cmake_minimum_required(VERSION 3.20...4.1)
project(nashgraph VERSION 0.2.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cpp/cmake/core.cmake)

if(SKBUILD)
  add_subdirectory(src)
else()
  enable_testing()
  add_subdirectory(cpp)
endif()
