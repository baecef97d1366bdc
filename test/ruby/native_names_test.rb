# frozen_string_literal: true

require_relative "native_helper"

# What C code is called, by what is left of its library when the recording is read.
class NativeNamesTest < SlotlightTest
  include NativeHelper

  STRIPPED = /\Aleaky\.so\+0x\h+\z/

  def test_debug_information_gives_inlined_functions_and_lines
    compile("-g")
    record_leaky("Leaky.keep(3000)")

    assert_debug_names
  end

  def test_a_symbol_table_names_static_functions
    compile
    record_leaky("Leaky.keep(3000)")

    assert_equal "<main>;Leaky.keep;leaky_keep;keep_entry", biggest(by: :stack)["name"][/<main>;Leaky.*/]
    refute_includes biggest, "source"
  end

  def test_a_stripped_function_is_its_own_offset_and_never_its_neighbour
    compile("-fno-toplevel-reorder")
    symbols = succeed("nm", "--numeric-sort", LIBRARY).out
    succeed("strip", LIBRARY)
    record_leaky("Leaky.lose(3000)")

    assert_equal "leaky.so+0x#{symbols[/ T leaky_exported\n0*(\h+) t lose_buffer/, 1]}", biggest["name"]
    assert_empty report(view: :native)["warnings"]
  end

  def test_debug_information_is_found_by_its_link_if_it_is_of_the_same_build
    compile("-g")
    debug = write("gems/leaky-1.0/lib/.debug/leaky.debug", "")
    succeed("objcopy", "--only-keep-debug", "--compress-debug-sections", LIBRARY, debug)
    succeed("objcopy", "--strip-all", "--add-gnu-debuglink=#{debug}", LIBRARY)
    record_leaky("Leaky.keep(3000)")

    assert_debug_names
    compile("-g", "-Dkeep_entry=other_name", to: debug)

    assert_match STRIPPED, biggest["name"]
  end

  def test_a_library_that_was_rebuilt_names_nothing
    compile("-g")
    record_leaky("Leaky.keep(3000)")
    compile("-g", "-Dkeep_entry=kept_entry")

    assert_unnamed
  end

  def test_a_library_that_is_gone_or_is_no_library_names_nothing
    compile("-g")
    record_leaky("Leaky.keep(3000)")
    library = path(LIBRARY)
    whole = File.binread(library)
    [-> {}, -> { File.mkfifo(library) }, -> { File.symlink("/dev/zero", library) }, -> { Dir.mkdir(library) },
     -> { File.binwrite(library, whole[0, 5000]) },
     -> { File.open(library, "w") { _1.truncate(1 << 36) } }].each do |replace|
      FileUtils.rm_rf(library)
      replace.call

      assert_unnamed
    end
  end

  def test_a_library_with_no_build_id_is_believed_until_it_changes
    compile("-Wl,--build-id=none")
    record_leaky("Leaky.keep(3000)")

    assert_equal "keep_entry", biggest["name"]
    compile("-Wl,--build-id=none", "-Dkeep_entry=kept_entry")

    assert_match STRIPPED, biggest["name"]
  end

  def test_cpp_is_demangled_and_its_standard_library_is_charged_to_its_caller
    [%w[-g], %w[-O0], %w[-s]].each do |flags|
      compile(*flags, source: "shelf.cpp", to: "shelf.so")
      record("require './shelf'; Shelf.fill(3000)")

      assert_equal ["store::Shelf::fill(long)", path("shelf.so")], biggest.values_at("name", "library"), flags
    end
  end

  def test_strdup_is_in_the_stack_and_its_caller_is_the_function
    compile
    record_leaky("Leaky.copy(3000)")

    assert_equal ["copy_text", path(LIBRARY)], [biggest["name"], biggest(by: :library)["name"]]
    assert_match(/;copy_text;strdup\z/, biggest(by: :stack)["name"])
  end

  private

  def biggest(**options) = native_rows(**options).values.first

  def assert_debug_names
    line = File.readlines("#{SOURCES}/leaky.c").index { _1.include?("the inlined line") } + 1

    assert_equal ["new_entry", "#{SOURCES}/leaky.c:#{line}"], biggest.values_at("name", "source")
    assert_match(/;Leaky.keep;leaky_keep;keep_entry;new_entry\z/, biggest(by: :stack)["name"])
  end

  def assert_unnamed
    answer = report(view: :native)

    assert_match STRIPPED, answer.dig("rows", 0, "name")
    assert_equal [path(LIBRARY), "leaky", "main.rb:1"], answer["rows"][0].values_at("library", "gem", "site")
    assert_match(/leaky\.so is missing here or has changed/, answer["warnings"].join)
  end
end
