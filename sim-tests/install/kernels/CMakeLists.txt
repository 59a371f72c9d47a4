cmake_minimum_required(VERSION 3.22)
project(kernels LANGUAGES CXX)

find_package(tilesim 1.0 REQUIRED)
find_package(GTest REQUIRED)

tilesim_add_kernels(kernels ${EXAMPLES}/argmax_kernel.cpp)
add_executable(client ${EXAMPLES}/argmax_test.cpp)
target_link_libraries(client kernels GTest::gtest GTest::gtest_main)
