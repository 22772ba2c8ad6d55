cmake_minimum_required(VERSION 3.21)
project(dense C)

find_package(Ingot REQUIRED)
ingot_add_model(dense MODEL ${MODEL} FETCH y SHARED)
add_executable(program ../../../codegen/Inputs/dense.c)
target_link_libraries(program PRIVATE dense)
install(TARGETS program)
install(IMPORTED_RUNTIME_ARTIFACTS dense)
