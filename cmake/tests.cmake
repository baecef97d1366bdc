# The C tests: one program for each test/c/*_test.c.
enable_testing()
add_library(slotlight_test_support STATIC ${recorder_sources} test/c/toy_runtime.c test/c/toy_life.c)
target_link_libraries(slotlight_test_support PUBLIC slotlight_command Threads::Threads)
if(CMAKE_CROSSCOMPILING)
  target_include_directories(slotlight_test_support PUBLIC test/c/cross)
else()
  find_library(CMOCKA_LIBRARY cmocka REQUIRED)
  target_link_libraries(slotlight_test_support PUBLIC ${CMOCKA_LIBRARY})
endif()

file(GLOB tests CONFIGURE_DEPENDS test/c/*_test.c)
# A sanitizer answers for libc's functions itself, so the malloc sampler would stand down.
if(SLOTLIGHT_SANITIZE)
  list(FILTER tests EXCLUDE REGEX malloc_sampler_test)
endif()
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE slotlight_test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endforeach()

# These run the recorder beside its own thread or the test's, and are all that ThreadSanitizer can judge.
set_tests_properties(checkpoints_test file_test heap_file_test misuse_test recorder_test rotation_test
                     PROPERTIES LABELS threads)

target_link_options(checkpoints_test PRIVATE -Wl,--wrap=sl_memory_status_read)
target_sources(last_stack_test PRIVATE src/adapters/mono/last_stack.c src/adapters/mono/stack_view.c)
target_sources(rate_limiter_test PRIVATE src/adapters/common/rate_limiter.c)

if(TARGET malloc_sampler_test)
  file(GLOB native_sources CONFIGURE_DEPENDS src/adapters/native/*.c)
  add_library(toy_library SHARED test/c/toy_library.c)
  target_sources(malloc_sampler_test PRIVATE ${native_sources} src/adapters/common/poller.c)
  target_link_libraries(malloc_sampler_test PRIVATE toy_library)
  # Debian's musl-gcc leaves out the index of the unwind tables, which other compilers add.
  target_link_options(toy_library PRIVATE -Wl,--eh-frame-hdr)
  target_link_options(malloc_sampler_test PRIVATE -Wl,--eh-frame-hdr,--wrap=sl_block_resize)
endif()

foreach(call malloc calloc realloc strdup mmap mprotect posix_fallocate write ftruncate link rename)
  target_link_options(faults_test PRIVATE -Wl,--wrap=${call})
endforeach()
