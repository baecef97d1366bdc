# frozen_string_literal: true

require_relative "library_helper"
require_relative "../ruby/phases_helper"

# What is installed, and the Lua host that is built against it.
class LibraryTest < SlotlightTest
  include InstalledLibrary
  include Phases
  include Tracers

  HEADERS = Dir.glob("#{ROOT}/include/slotlight/*.h").freeze
  SCRIPT = <<~LUA
    Kept = {}
    local function make(count, list)
      for i = 1, count do
        list[i] = {}
      end
    end
    for _ = 1, 20 do make(50, {}) end
    coroutine.wrap(function() coroutine.yield(make(300, Kept)) end)()
    collectgarbage()
    for i = 1, 70 do Text = string.rep("x", 100 + i) end
  LUA
  CALLER = <<~C
    #include <slotlight/slotlight.h>
    int main(void) {
        sl_recorder_options options = {sizeof options, "out.slot", 0, 0, 0, 0, 0};
        sl_recorder *recorder = sl_recorder_open(&options);
        sl_lane *lane = sl_lane_open(recorder);
        sl_origin origin = {0, 0, 0, 0};
        sl_lane_allocate(lane, sl_lane_intern(lane, &origin), 1, 42);
        return sl_recorder_close(recorder);
    }
  C

  def test_each_header_compiles_alone_as_c11_and_as_cpp
    HEADERS.product([%w[gcc -xc -std=c11], %w[g++ -xc++ -std=c++11]]) do |header, compiler|
      succeed(*compiler, *%w[-pedantic -Wall -Wextra -Werror -fsyntax-only],
              "#{PREFIX}/include/slotlight/#{File.basename(header)}")
    end
  end

  def test_the_libraries_export_what_the_headers_declare_and_no_foreign_name
    declared = HEADERS.flat_map { File.read(_1).scan(/^(?!typedef)\w[\w ]*[ *](sl_\w+)\(/) }.flatten

    assert_equal ["SLOTLIGHT_1", "SLOTLIGHT_2", *declared].sort, symbols("--dynamic", "libslotlight.so").sort
    assert_empty symbols("--extern-only", "libslotlight.a").grep_v(/\A(sl_|slotlight_|_\.stapsdt)/)
  end

  def test_pkg_config_links_a_c_and_a_cpp_caller_to_either_library
    env = { "PKG_CONFIG_PATH" => "#{PREFIX}/lib/pkgconfig", "LD_LIBRARY_PATH" => "#{PREFIX}/lib" }
    ["g++ -xc++ caller.c $(pkg-config --cflags --libs slotlight)",
     "gcc -static caller.c $(pkg-config --static --cflags --libs slotlight)"].each do |command|
      FileUtils.rm_f(path("out.slot"))
      write("caller.c", CALLER)
      succeed("sh", "-c", "#{command} && ./a.out", env:)

      assert_equal 42, report.dig("total", "bytes")
    end
  end

  def test_no_released_function_is_gone
    released = File.readlines("#{ROOT}/test/fixtures/symbols.txt", chomp: true).grep(/\Asl_/)

    refute_empty released
    assert_empty released - symbols("--dynamic", "libslotlight.so")
  end

  def test_the_man_page_and_the_completion_are_installed
    { "man/man1/slotlight.1" => %w[manual], "bash-completion/completions/slotlight" => %w[completion bash] }
      .each { |file, command| assert_equal succeed(COMMAND, *command).out, File.read("#{PREFIX}/share/#{file}") }
  end

  def test_the_scripts_are_installed
    assert_equal Dir.children(SCRIPTS).sort, Dir.children("#{PREFIX}/share/slotlight/bpftrace").sort
  end

  def test_lua_gets_the_allocation_and_live_reports
    succeed(*run_command("--report=report.txt"), LUA, write("main.lua", SCRIPT))

    assert_equal([1300, 300], %i[allocations live].map { tally(view: _1, class: "table")["main.lua:4"] })
    assert_equal([70, 1], %i[allocations live].map { tally(view: _1, class: "string")["main.lua:10"] })
    assert_equal 1000, tally(class: "table", by: :stack)["(main);make"]
    assert_match(/lua 5\.4.*^Allocated: /m, File.read(path("report.txt")))
  end

  def test_luas_objects_are_timed_with_no_collection
    output = succeed(*run_command, LUA, write("main.lua", <<~LUA)).out
      collectgarbage("stop")
      local function now() return io.popen("date +%s.%N"):read() end
      for _, count in ipairs({3000, 0, 500}) do
        os.execute("sleep #{REST}")
        local from = now()
        for _ = 1, count do Last = {} end
        print(count, from, now())
      end
    LUA

    assert_equal({ "3000" => 3000, "0" => 0, "500" => 500 }, totals_by_phase(phases_in(output), class: "table"))
  end

  def test_a_lua_script_gives_the_same_output_as_under_lua_itself
    arguments = ["#{ROOT}/examples/lua/words.lua", "#{ROOT}/docs/reports.md"]

    assert_equal succeed("lua5.4", *arguments).out, succeed(*run_command, LUA, *arguments).out
    assert_equal File.readlines(arguments[1]).size, tally(view: :live, class: "table")["#{arguments[0]}:15"]
  end

  def test_gdb_sees_luas_objects_with_no_recording
    events = gdb_events({ object__allocate: "%s %s %d", gc__end: "%d" }, LUA, write("main.lua", SCRIPT),
                        launcher: [COMMAND, "run", "--probes", "--"]).tally

    assert_equal 1300, events["object__allocate table main.lua 4"]
    assert_includes events, "gc__end 1"
    assert_empty recordings
  end

  def test_a_build_without_the_probes_header_says_so
    succeed(RUBY, "#{ROOT}/ext/slotlight/extconf.rb")
    FileUtils.cp_r(LIB, path("lib"))
    succeed("make", "install", "sitearchdir=lib", "CFLAGS=-DSL_WITHOUT_PROBES -O0")
    result = record("puts 1", "--probes", env: { "SLOTLIGHT_RUBY_LIBRARY" => path("lib") })

    assert_equal "1\n", result.out
    assert_one_line(/no probes: apt-get install systemtap-sdt-dev/, result.err)
  end

  private

  def symbols(kind, library)
    succeed("nm", kind, "--defined-only", "#{PREFIX}/lib/#{library}").out.scan(/^\h+ \w ([^@\s]+)/).flatten
  end
end
