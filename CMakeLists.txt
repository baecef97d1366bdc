# Builds and installs the command, the C library and the Mono adapter, with no Ruby needed, and
# builds the C tests.
cmake_minimum_required(VERSION 3.18)

file(STRINGS lib/slotlight/version.rb version_line REGEX "VERSION = ")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" version "${version_line}")
project(slotlight VERSION ${version} LANGUAGES C)

option(SLOTLIGHT_TESTS "Build the C tests, and treat warnings as errors" OFF)
set(SLOTLIGHT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes)
include_directories(include src)
if(SLOTLIGHT_TESTS)
  add_compile_options(-Werror)
endif()
if(SLOTLIGHT_SANITIZE)
  add_compile_options(-fsanitize=${SLOTLIGHT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SLOTLIGHT_SANITIZE})
endif()

find_package(Threads REQUIRED)

# The same rule as in ext/makefiles.rb: every C file in a directory of src/ is built.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/*.c)
function(pick_sources name layers)
  list(FILTER command_sources INCLUDE REGEX "/src/(${layers})/[^/]*$")
  set(${name} ${command_sources} PARENT_SCOPE)
endfunction()
pick_sources(recorder_sources "recorder")
pick_sources(library_sources "base|files|config|recorder")
pick_sources(mono_sources "adapters/common|adapters/native|adapters/mono")
list(FILTER command_sources EXCLUDE REGEX "/src/(recorder/[^/]*|adapters/(common|native|mono|ruby)/.*|cli/main.c)$")

add_library(slotlight_command STATIC ${command_sources})
target_link_libraries(slotlight_command PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})

target_compile_definitions(slotlight_command PUBLIC SL_VERSION="${PROJECT_VERSION}")

file(GLOB viewer CONFIGURE_DEPENDS viewer/*)
set_source_files_properties(src/html/viewer.c PROPERTIES OBJECT_DEPENDS "${viewer}"
                            COMPILE_DEFINITIONS SL_ROOT="${PROJECT_SOURCE_DIR}")

# Without one of these libraries, only its own output is missing.
function(use_if_present name header library)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    target_compile_definitions(slotlight_command PUBLIC SL_HAVE_${name}=1)
    target_include_directories(slotlight_command PRIVATE ${${name}_INCLUDE_DIR})
    target_link_libraries(slotlight_command PRIVATE ${${name}_LIBRARY})
  else()
    message(STATUS "Building without ${library}")
    target_compile_definitions(slotlight_command PUBLIC SL_HAVE_${name}=0)
  endif()
endfunction()
use_if_present(PNG png.h png)
use_if_present(ZLIB zlib.h z)
use_if_present(CURL curl/curl.h curl)
use_if_present(CURSES curses.h ncursesw)
use_if_present(DW elfutils/libdw.h dw)

add_executable(slotlight src/cli/main.c)
target_link_libraries(slotlight PRIVATE slotlight_command)

include(GNUInstallDirs)
install(TARGETS slotlight)
install(DIRECTORY share/bpftrace DESTINATION ${CMAKE_INSTALL_DATADIR}/slotlight USE_SOURCE_PERMISSIONS)
include(cmake/library.cmake)
include(cmake/manual.cmake)

# The launcher puts the adapter's folder on the library path, so it holds nothing else. The link is
# for `mono --profile=slotlight`.
add_library(mono-profiler-slotlight MODULE ${library_sources} ${mono_sources})
target_link_libraries(mono-profiler-slotlight PRIVATE m rt Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(mono-profiler-slotlight PRIVATE -Wl,-z,now,-z,nodelete)
set(mono_folder ${CMAKE_INSTALL_FULL_LIBDIR}/slotlight)
file(RELATIVE_PATH mono_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${mono_folder})
file(RELATIVE_PATH command_from_mono ${mono_folder} ${CMAKE_INSTALL_FULL_BINDIR}/slotlight)
target_compile_definitions(slotlight_command PRIVATE SL_MONO_FROM_COMMAND="${mono_from_command}")
target_compile_definitions(mono-profiler-slotlight
                           PRIVATE SL_COMMAND_FROM_ADAPTER="${command_from_mono}")
set(mono_link ${CMAKE_BINARY_DIR}/link/libmono-profiler-slotlight.so)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/link)
file(CREATE_LINK slotlight/libmono-profiler-slotlight.so ${mono_link} SYMBOLIC)
install(TARGETS mono-profiler-slotlight DESTINATION ${CMAKE_INSTALL_LIBDIR}/slotlight)
install(FILES ${mono_link} DESTINATION ${CMAKE_INSTALL_LIBDIR})

if(SLOTLIGHT_TESTS)
  include(cmake/tests.cmake)
endif()
