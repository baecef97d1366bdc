# frozen_string_literal: true

require_relative "library_helper"

# Callers and libraries of different releases work together.
class ReleasesTest < SlotlightTest
  include InstalledLibrary

  RELEASED = "#{ROOT}/test/fixtures/include".freeze
  PRESENT = "#{PREFIX}/include".freeze
  SHARED = %W[-L#{PREFIX}/lib -Wl,-rpath,#{PREFIX}/lib -lslotlight].freeze

  # Its options end where an unreadable page begins, so reading past them is a crash.
  CALLER = <<~C
    #include <slotlight/slotlight.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <unistd.h>
    #ifndef SIZE
    #define SIZE sizeof(sl_recorder_options)
    #endif
    int main(void) {
        size_t page = sysconf(_SC_PAGESIZE);
        char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(pages + page, page, PROT_NONE);
        sl_recorder_options options = {SIZE, "out.slot", .interval = 7, MORE};
        sl_recorder *recorder = sl_recorder_open(memcpy(pages + page - SIZE, &options, SIZE));
        sl_lane *lane = sl_lane_open(recorder);
        sl_lane_allocate(lane, sl_lane_intern(lane, &(sl_origin){0}), 1, 42);
        return sl_recorder_close(recorder);
    }
  C

  def test_a_caller_built_against_the_released_header_records
    assert_equal 7 * 42, bytes_recorded("-I#{RELEASED}", *SHARED)
  end

  def test_members_that_a_caller_lacks_get_their_defaults
    assert_equal 42, bytes_recorded("-I#{RELEASED}", "-DSIZE=offsetof(sl_recorder_options, run)", *SHARED)
  end

  def test_a_library_whose_options_have_grown_takes_a_released_caller
    succeed("gcc", "-c", "-D_GNU_SOURCE", "-I#{grown_headers}", "-I#{ROOT}/src", "#{ROOT}/src/recorder/lifecycle.c")

    assert_equal 7 * 42, bytes_recorded("-I#{RELEASED}", "lifecycle.o", "#{PREFIX}/lib/libslotlight.a", "-lm")
  end

  def test_a_later_caller_records_unless_it_sets_a_member_that_the_library_lacks
    flags = ["-I#{grown_headers}", *SHARED]

    assert_equal 7 * 42, bytes_recorded(*flags)
    succeed("gcc", "caller.c", "-DMORE=.later = 1", *flags)

    assert_one_line(/needs a later release for these options/, execute("./a.out").err)
  end

  # A member added in padding would get whatever an earlier caller has there.
  def test_the_options_have_no_padding
    write("padding.c", "#include <slotlight/recorder.h>")
    warnings = succeed(*%W[gcc -fsyntax-only -Wpadded -I#{PRESENT} padding.c]).err

    assert_match(/padding/, warnings)
    refute_match(/sl_recorder_options|#{members_in(PRESENT)["sl_recorder_options"].join("\\b|")}\b/, warnings)
  end

  def test_released_structs_keep_their_layout_and_only_the_options_grow
    structs = members_in(RELEASED)
    facts = structs.flat_map do |type, members|
      members.flat_map { ["offsetof(#{type}, #{_1})", "sizeof(((#{type} *)0)->#{_1})"] }
    end
    facts += (structs.keys - ["sl_recorder_options"]).map { "sizeof(#{_1})" }

    assert_equal 13, structs.size
    assert_equal values_of(facts, RELEASED), values_of(facts, PRESENT)
  end

  private

  def bytes_recorded(*flags)
    succeed("gcc", write("caller.c", CALLER), "-DMORE=", *flags)
    succeed("./a.out")
    report.dig("total", "bytes")
  end

  def grown_headers
    FileUtils.cp_r(PRESENT, path("grown"))
    header = path("grown/slotlight/recorder.h")
    File.write(header, File.read(header).sub("} sl_recorder_options;") { "uint64_t later;\n#{_1}" })
    path("grown")
  end

  def members_in(folder)
    source = Dir["#{folder}/slotlight/*.h"].map { File.read(_1) }.join.gsub(%r{/\*.*?\*/}m, "")
    source.scan(/typedef struct \{(.*?)\} (\w+);/m).to_h do |body, type|
      [type, body.scan(/(\w+)(?:\[\d+\])?;/).flatten]
    end
  end

  def values_of(facts, folder)
    lines = facts.map { %[printf("#{_1} = %zu\\n", #{_1});] }.join("\n")
    write("layout.c", "#include <stdio.h>\n#include <slotlight/slotlight.h>\nint main(void) {\n#{lines}\n}")
    succeed("gcc", "layout.c", "-I#{folder}")
    succeed("./a.out").out
  end
end
