cmake_minimum_required(VERSION 3.21)
project(Classify LANGUAGES C)

include(FetchContent)
FetchContent_Declare(ingot SOURCE_DIR ${CHECKOUT})
FetchContent_MakeAvailable(ingot)

ingot_add_model(digits MODEL ${CHECKOUT}/examples/digits/digits.pbtxt FETCH probabilities SHARED)
add_executable(classify ${CHECKOUT}/examples/digits/classify.c)
target_link_libraries(classify PRIVATE digits)

set_target_properties(classify PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS classify)
install(IMPORTED_RUNTIME_ARTIFACTS digits DESTINATION lib)
