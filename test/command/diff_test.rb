# frozen_string_literal: true

require_relative "../ruby/test_helper"

class DiffTest < SlotlightTest
  SHOP = <<~RUBY
    class Shop
      def fill
        100.times { Item.new }
        200.times { Item.new }
        400.times { Item.new }
        300.times { Tag.new }
      end

      def browse
        $kept = Array.new(50) { Item.new }
      end
    end
  RUBY

  MAIN = <<~RUBY
    class Item; end
    class Tag; end
    $LOAD_PATH.concat(Dir.glob("\#{__dir__}/{gems/*/,}lib"))
    %w[shop admin/shop cart].each { require _1 }
    Slotlight.label(page: "home") { Shop.new.fill }
    Shop.new.browse
  RUBY

  def test_a_program_that_only_moved_diffs_to_nothing
    record_shop("one", SHOP)
    record_shop("two", "# A comment\n\n#{SHOP.gsub(/^    2/, "\n\n    2")}", gem: "2.0.1", main: "\n\n\n#{MAIN}")

    %w[site method file gem stack class label].product(%w[allocations live]).each do |by, view|
      assert_empty diff("--by", by, "--view", view, "--class", "Item")["rows"], "#{view} by #{by}"
    end
    assert_match(/no change\n\nNo differences.\n\z/, slotlight("diff", "one.slot", "two.slot", "--class", "Item").out)
    # Ruby makes a few strings of the paths and the comments that it reads.
    assert_empty(diff["rows"].reject { |row| row["status"] == "changed" && row["objects"].abs < 20 })
  end

  def test_the_real_change_is_the_top_row_under_its_new_name
    record_shop("one", SHOP)
    record_shop("a/longer/path", "\n\n#{SHOP.sub("200", "5200")}", gem: "10.0.0.rc1", output: "two.slot")
    row = diff["rows"].first

    assert_equal [path("a/longer/path/lib/shop.rb:6"), path("one/lib/shop.rb:4"), "changed", 5000, 5000 * 40],
                 [row["name"], row.dig("before", "name"), *row.values_at("status", "objects", "bytes")]
    assert_match(%r{site\n +\+200.0 kB .* \+5,000  a/longer/path/lib/shop.rb:6  Shop#fill\n},
                 slotlight("diff", "one.slot", "two.slot").out)
  end

  def test_lines_that_are_added_removed_swapped_or_scaled_are_told_apart
    record_shop("one", SHOP)
    lines = SHOP.lines
    edits = { SHOP.sub("    100", "    70.times { Item.new }\n    100") => [["shop.rb:3", "new", 70]],
              SHOP.sub(/ *200.*\n/, "") => [["shop.rb:4", "gone", -200]],
              lines.values_at(0, 1, 5, 2..4, 6..).join => [],
              lines.values_at(0, 8..10, 1..7, 11).join => [],
              SHOP.sub("400", "800").sub("200", "400").sub("100", "200") =>
                [["shop.rb:5", "changed", 400], ["shop.rb:4", "changed", 200], ["shop.rb:3", "changed", 100]] }

    edits.each do |source, expected|
      record_shop("two", source)

      assert_equal expected, changes_of_items, source
    end
  end

  def test_a_renamed_script_and_a_method_in_another_file_are_matched
    write("work.rb", "def work\n  900.times { Item.new }\nend\n")
    record_script("one", "class Item; end\ndef work\n  900.times { Item.new }\nend\nwork\n30.times { Item.new }\n")
    record_script("two", "class Item; end\nrequire './work'\nwork\n31.times { Item.new }\n")

    assert_equal [["two.rb:4", "changed", 1]], changes_of_items
  end

  def test_a_method_of_thousands_of_lines_and_a_compiled_template_are_matched
    lines = Array.new(3000) { |i| "#{(i % 7) + 1}.times { Item.new }\n" }
    program = ->(name) { "class Item; end\ndef #{name}\n#{lines.join}end\n#{name}\n" }
    record_script("one", program["_app_views_show_html_erb__4242424242424242_4480"])
    lines.insert(1500, "99.times { Item.new }\n")
    record_script("two", program["_app_views_show_html_erb___171717171717171_9960"])

    assert_equal [["two.rb:1503", "new", 99]], changes_of_items
    assert_equal([99], diff("--class", "Item", "--by", "stack")["rows"].map { |row| row["objects"] })
  end

  def test_a_side_may_be_a_folder_or_a_list
    FileUtils.mkdir(path("new"))
    record_script("one", "class Item; end\n100.times { Item.new }")
    record_script("new/two", "class Item; end\nProcess.wait(fork { 20.times { Item.new } })\n100.times { Item.new }")

    [%w[one.slot new], ["one.slot", "--vs", *Dir.glob("new/*.slot", base: @dir)]].each do |sides|
      assert_equal [20, 800], diff("--class", "Item", sides:)["total"].values_at("objects", "bytes")
    end
  end

  def test_with_estimates_only_a_real_change_is_beyond_the_error
    steady = Array.new(40) { "20_000.times { Item.new }\n" }.join
    program = ->(count) { "class Item; end\nclass Tag; end\n#{count}.times { Tag.new }\n#{steady}3.times { Item.new }" }
    record_script("one", program[100_000])
    record_script("two", program[300_000], "--alloc", "sampled")
    first, *others = diff("--sort", "objects")["rows"]

    assert_equal ["two.rb:3", false], first.values_at("name", "within_error")
    assert_in_delta 200_000, first["objects"], 3 * first["objects_error"]
    # One row in twenty is beyond it by chance, and eleven of forty once in a million runs.
    assert_operator others.count { |row| !row["within_error"] && row.dig("before", "objects") == 20_000 }, :<, 11
    assert_match(/B~ +\+-.*~ marks a change within it/m, slotlight("diff", "one.slot", "two.slot").out)
  end

  def test_time_and_collections_are_compared
    program = ->(gcs, nap) { "def tidy = #{gcs}.times { GC.start }\ndef nap = sleep(#{nap})\ntidy\nnap\n" }
    record_script("one", program[2, 0.01], "--time", "wall")
    record_script("two", "\n#{program[7, 1]}", "--time", "wall")
    nap = diff("--view", "time", "--sort", "total")["rows"].find { |row| row["name"] == "Object#nap" }

    assert_equal ["two.rb:2", 5], diff("--view", "gc", "--sort", "objects")["rows"][0].values_at("name", "collections")
    assert_operator nap["total_ns"], :>, nap["total_ns_error"]
  end

  def test_warnings_say_their_side_and_bad_input_gets_one_line
    record_script("one", "exit!(0)")
    record_script("two", "", "--alloc", "off")
    FileUtils.mkdir(path("empty"))
    refusals = { %w[one.slot] => /two sides/, %w[one.slot two.slot one.slot] => /--vs/, %w[one.slot --vs] => /two/,
                 %w[one.slot none] => /none: .*No such/, %w[one.slot empty] => /no .slot file/,
                 %w[one.slot two.slot] => /two.slot has no objects/, %w[one.slot two.slot --view time] => /no time/,
                 %w[one.slot one.slot --view summary] => /--view/, %w[one.slot one.slot -o two.slot] => /a recording/ }

    assert_match(/\Abefore: pid \d+: incomplete/, diff("--view", "gc")["warnings"].first)
    refusals.each do |arguments, pattern|
      result = slotlight("diff", *arguments)

      assert_equal 2, result.status.exitstatus
      assert_one_line pattern, result.err
    end
  end

  private

  # A checkout with two files of one name, and a gem.
  def record_shop(folder, shop, gem: "1.0.0", main: MAIN, output: "#{folder}.slot")
    write("#{folder}/lib/shop.rb", shop)
    write("#{folder}/lib/admin/shop.rb", "9.times { Item.new }\n")
    write("#{folder}/gems/cart-#{gem}/lib/cart.rb", "#{"\n" * gem.to_i}7.times { Item.new }\n")
    FileUtils.rm_f(path(output))
    succeed(COMMAND, "run", "-q", "-o", output, "--", RUBY, path(write("#{folder}/main.rb", main)))
  end

  def record_script(name, source, *flags)
    succeed(COMMAND, "run", "-q", "-o", "#{name}.slot", *flags, "--", RUBY, write("#{name}.rb", source))
  end

  def diff(*flags, sides: %w[one.slot two.slot]) = JSON.parse(succeed(COMMAND, "diff", *sides, "--json", *flags).out)

  def changes_of_items
    diff("--class", "Item")["rows"].map { |row| [File.basename(row["name"]), row["status"], row["objects"]] }
  end
end
