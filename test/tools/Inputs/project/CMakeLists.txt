cmake_minimum_required(VERSION 3.16)
project(Classify LANGUAGES C)

# What asks for an earlier release gets this one.
find_package(Ingot 0.0.1 REQUIRED)
ingot_add_model(digits MODEL digits.pbtxt FETCH probabilities EXACT)

add_executable(classify classify.c)
target_link_libraries(classify PRIVATE digits)

ingot_add_model(history MODEL history.pbtxt FEED x=length seen=past SIZE length=1..3 past=0..5
                MAX_SIZE 16 CONSTANT scale=10 axis=0 STATE seen=longer FETCH total
                C_NAME x=news MAX_ITERATIONS 8 NO_FUSION CHECK_NUMERICS IGNORE_CUSTOM_GRADIENTS)
add_executable(remember history.c)
target_link_libraries(remember PRIVATE history)

ingot_add_model(small MODEL digits.pbtxt QUANTIZE int8 CALIBRATE samples.txt KEEP_FLOAT scores/*
                OPTIONS --column pixels=2..65)
