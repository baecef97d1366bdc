# cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_SLOTLIGHT_IS_INSTALLED && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(slotlight-lua C)

find_package(slotlight REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LUA REQUIRED IMPORTED_TARGET lua5.4)

add_executable(slotlight-lua host.c)
target_link_libraries(slotlight-lua slotlight::shared PkgConfig::LUA Threads::Threads)
