# The libFuzzer targets. bin/fuzz builds them with Clang.
cmake_minimum_required(VERSION 3.18)
project(slotlight_fuzz LANGUAGES C)

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
set(CMAKE_BUILD_TYPE None)
add_compile_options(${sanitizers} -fsanitize=fuzzer-no-link -O1 -gline-tables-only)
add_link_options(${sanitizers})
add_subdirectory(.. slotlight EXCLUDE_FROM_ALL)

add_compile_definitions(_GNU_SOURCE)
include_directories(../include ../src)
add_library(harness STATIC harness.c)
target_link_libraries(harness PUBLIC slotlight_command)

foreach(name recording dump budget control)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE harness -fsanitize=fuzzer)
endforeach()
target_sources(recording PRIVATE record_mutator.c)
