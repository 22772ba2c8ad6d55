find_package(PkgConfig REQUIRED)
pkg_check_modules(LibZip REQUIRED IMPORTED_TARGET libzip)
find_library(INGOT_LIBCSV csv REQUIRED)

ingot_library(IngotFiles USES IngotDialect SOURCES
  CompanionFile.cpp
  Csv.cpp
  Decimals.cpp
  Diagnostics.cpp
  Elements.cpp
  Npy.cpp
  Npz.cpp
  OutputFile.cpp
  Text.cpp
)
target_link_libraries(IngotFiles PRIVATE PkgConfig::LibZip ${INGOT_LIBCSV})
