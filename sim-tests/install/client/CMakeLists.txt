cmake_minimum_required(VERSION 3.22)
project(client LANGUAGES CXX)

if(TILESIM_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(tilesim GIT_REPOSITORY ${TILESIM_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(tilesim)
else()
  find_package(tilesim 1.0 REQUIRED)
endif()

add_executable(client client.cpp)
target_link_libraries(client PRIVATE tilesim::tilesim)
