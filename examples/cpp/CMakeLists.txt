cmake_minimum_required(VERSION 3.20)
project(example LANGUAGES CXX)

find_package(nashgraph REQUIRED)
add_executable(example main.cpp)
target_link_libraries(example PRIVATE nashgraph::nashgraph)
