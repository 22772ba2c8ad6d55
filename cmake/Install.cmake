# `cmake --install`, and `cpack` for a Debian package.

include(CMakePackageConfigHelpers)

# The program finds the runner by this layout, and LLVM's libraries where the build found them.
set_target_properties(ingot ingot-opt PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# A wheel has its own in this folder. The old kind of tag serves their dependencies too, and comes
# before LD_LIBRARY_PATH, where an environment may have other versions.
set_target_properties(ingot PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
target_link_options(ingot PRIVATE LINKER:--disable-new-dtags)
install(TARGETS ingot EXPORT IngotTargets DESTINATION bin)
install(TARGETS ingot-opt DESTINATION bin COMPONENT opt)
install(TARGETS ingot-devices ingot-runner DESTINATION libexec/ingot)
install(FILES README.md DESTINATION share/doc/ingot)
install(DIRECTORY docs examples DESTINATION share/doc/ingot)

# The package only names a program, so a project that cross-compiles can use it too. What works
# with a release works with every later one.
write_basic_package_version_file(IngotConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(EXPORT IngotTargets NAMESPACE Ingot:: DESTINATION share/cmake/Ingot)
install(FILES cmake/IngotConfig.cmake cmake/IngotPlatform.cmake
              ${PROJECT_BINARY_DIR}/IngotConfigVersion.cmake DESTINATION share/cmake/Ingot)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ingot)
set(CPACK_PACKAGE_CONTACT "The ingot authors")
set(CPACK_PACKAGE_DESCRIPTION
    "ingot turns an ONNX, TensorFlow or TFLite model into one C header and one library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
