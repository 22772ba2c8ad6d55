cmake_minimum_required(VERSION 3.25)
project(Classify LANGUAGES C CXX)

find_package(Ingot REQUIRED)
ingot_add_model(digits MODEL ../digits/digits.pbtxt FEED pixels FETCH probabilities)

add_executable(classify classify.cpp)
target_compile_features(classify PRIVATE cxx_std_17)
target_link_libraries(classify PRIVATE digits)
