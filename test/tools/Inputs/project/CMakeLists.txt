cmake_minimum_required(VERSION 3.16)
project(Classify LANGUAGES C)

find_package(Ingot REQUIRED)
ingot_add_model(digits MODEL digits.pbtxt FETCH probabilities)

add_executable(classify classify.c)
target_link_libraries(classify PRIVATE digits)
