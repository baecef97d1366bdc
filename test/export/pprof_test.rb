# frozen_string_literal: true

require_relative "export_helper"

class PprofTest < ReaderTest
  def test_go_finds_each_object_by_its_class_thread_and_line
    record(SHOP)
    file = export(:pprof)
    sessions = ["-tagfocus=class=^Session$", "-hide=Class#new"]

    assert_equal({ "Object#keep" => 3000, "Object#drop" => 2000 }, pprof_top(file, "alloc_objects", *sessions))
    assert_equal({ "Object#keep main.rb:6" => 3000 }, pprof_top(file, "inuse_objects", "-lines", *sessions))
    assert_equal({ "Object#drop" => 2000 }, pprof_top(file, "alloc_objects", "-tagignore=thread=main", *sessions))
  end

  def test_every_view_has_the_reports_figures
    record("#{SHOP}$leak = []\n12.times { 500.times { $leak << +'' }; GC.start }", *EVERYTHING)
    { allocations: { "alloc_objects" => "objects", "alloc_space" => "bytes" },
      live: { "inuse_objects" => "objects", "inuse_space" => "bytes" },
      peak: { "peak_objects" => "objects", "peak_space" => "bytes" },
      growth: { "growth_objects" => "objects", "growth_space" => "bytes" },
      gc: { "collections" => "collections", "pause" => "pause_ns" },
      time: { "samples" => "samples", "wall" => "self_ns" } }.each do |view, types|
      file = export(:pprof, view:)

      types.each { |type, field| assert_figures view, field, pprof_top(file, type) }

      assert_match(/^Type: #{types.keys.last}$/, pprof(file, "-top"))
    end
  end

  def test_by_default_it_has_all_that_was_recorded
    heap = "alloc_objects/count alloc_space/bytes%s inuse_objects/count inuse_space/bytes"
    { %w[--alloc=exact] => format(heap, "[dflt]"),
      %w[--time=cpu] => "samples/count cpu/nanoseconds[dflt]",
      %w[--time=wall --alloc=exact] => "#{format(heap, "")} samples/count wall/nanoseconds[dflt]",
      %w[--alloc=off] => "collections/count pause/nanoseconds[dflt]" }.each do |flags, types|
      record(SHOP, *flags)

      assert_equal types, pprof(export(:pprof), "-raw")[/^Samples:\n(.*)/, 1]
    end
  end

  def test_it_says_when_the_program_ran_and_for_how_long
    before = Time.now
    record("sleep 0.2")
    text = pprof(export(:pprof), "-raw")
    number, unit = pprof(export(:pprof), "-top").match(/^Duration: ([\d.]+)(m?s)/).captures

    assert_includes before..Time.now, Time.utc(*text[/^Time: (.*) \+0000/, 1].split(/[- :]/).map(&:to_r))
    assert_operator Float(number) * (unit == "ms" ? 1 : 1000), :>=, 200
  end

  def test_sampled_objects_are_weighted_and_called_estimates
    record("200_000.times { Object.new }", "--alloc=sampled")
    file = export(:pprof)
    objects = pprof_top(file, "alloc_objects").values.sum

    assert_one_line(/warning: objects and bytes are estimates/, @said)
    assert_match(/estimates/, pprof(file, "-comments"))
    assert_equal total("objects", view: :allocations), objects
    assert_in_epsilon 200_000, objects, 0.3
  end

  def test_forks_add_up_and_nothing_is_live_in_what_exec_replaced
    record(<<~RUBY)
      class Session; end
      Process.wait(fork { $kept = Array.new(700) { Session.new } })
      $kept = Array.new(50) { Session.new }
      GC.start
      exec(RbConfig.ruby, "-e", "class Session; end; $kept = Array.new(3) { Session.new }")
    RUBY
    file = export(:pprof, *recordings, "out.slot")

    assert_equal([753, 703], %w[alloc_objects inuse_objects].map do |type|
      pprof_top(file, type, "-tagfocus=class=^Session$").values.sum
    end)
    assert_match(/replaced by exec.*given twice/m, @said)
    assert_match(/^ *pid: Total/, pprof(file, "-tags"))
  end

  def test_the_programs_labels_are_sample_labels_with_their_own_keys
    record(<<~RUBY, "--alloc=exact", "--time=wall")
      require #{File.join(LIB, "slotlight").dump}
      class Session; end
      def make(count) = count.times { Session.new }
      { "users#show" => 30, "a, b" => 4 }.each { |endpoint, count| Slotlight.label(endpoint:) { make(count) } }
      Slotlight.label(class: "Job", plan: :free) { make(7) && 20.times { sleep 0.005 } }
    RUBY
    file = export(:pprof)
    filters = ["endpoint=^users#show$", "endpoint=^a\\x2C b$", "label_class=Job", "plan=free"]

    assert_equal([30, 4, 7, 7], filters.map do |filter|
      pprof_top(file, "alloc_objects", "-tagfocus=#{filter}", "-focus=Object#make", "-tagignore=class=^[^S]").values.sum
    end)
    assert_equal tally(view: :time, by: :label, of: "self_ns")["class=Job, plan=free"],
                 pprof_top(file, "wall", "-tagfocus=plan=free").values.sum
  end

  private

  # The report has no row for a stack that shrank, though its site's figure allows for it.
  def assert_figures(view, field, read)
    assert_equal total(field, view:), read.values.sum, "#{view} #{field}"
    assert_equal tops(field, view:), read, "#{view} #{field}" unless view == :growth
  end
end
