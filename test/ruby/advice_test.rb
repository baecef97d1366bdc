# frozen_string_literal: true

require_relative "test_helper"

# What the summary advises, and that it helps. Gains are judged by bytes and by counts of GCs.
class AdviceTest < SlotlightTest
  PROGRAMS = File.expand_path("../diagnoses/programs", __dir__)
  RESIDENT = %(print File.read("/proc/self/status")[/VmRSS:\\s*(\\d+)/, 1].to_i * 1024)

  def program(name, ending = "") = "#{File.read("#{PROGRAMS}/#{name}.rb")}#{ending}\n"

  def advised = report["findings"].find { _1["advice"] }

  def variables(finding) = finding["setting"].split.to_h { _1.split("=") }

  def test_two_arenas_save_what_was_said_and_are_then_not_advised
    before = record(program("arenas", RESIDENT)).out.to_i
    finding = advised

    assert_equal %w[allocator MALLOC_ARENA_MAX=2], finding.values_at("kind", "setting")
    assert_match(/^   Try: MALLOC_ARENA_MAX=2\n   in the environment; saves about \d/,
                 slotlight("report", "out.slot").out)
    after = record(program("arenas", RESIDENT), env: variables(finding)).out.to_i

    assert_in_epsilon before - after, finding["advice"]["gain_bytes"], 0.3
    assert_nil advised
  end

  def test_arenas_are_not_advised_under_jemalloc_or_any_limit
    [{ "LD_PRELOAD" => "libjemalloc.so.2", "MALLOC_CONF" => "dirty_decay_ms:-1" }, { "MALLOC_ARENA_MAX" => "16" },
     { "GLIBC_TUNABLES" => "glibc.malloc.arena_max=16" }].each do |env|
      record(program("arenas"), "--alloc=light", env:)

      assert_nil advised, env.inspect
    end
  end

  def test_what_one_peak_left_in_the_arenas_gets_no_advice
    record(program("arenas_after_peak"))

    assert_nil advised
  end

  def test_the_advised_slots_make_gcs_rare_on_this_ruby
    before = record(program("crowded_roots", "print GC.count")).out.to_i
    env = variables(advised)

    assert_includes env, RUBY_VERSION < "3.3" ? "RUBY_GC_HEAP_INIT_SLOTS" : "RUBY_GC_HEAP_0_INIT_SLOTS"
    assert_operator record(program("crowded_roots", "print GC.count"), env:).out.to_i, :<, before / 6
  end

  def test_the_advised_malloc_limits_make_gcs_rarer
    before = record(program("many_buffers", "print GC.count")).out.to_i
    env = variables(advised)

    assert_includes env, "RUBY_GC_MALLOC_LIMIT_MAX"
    assert_operator record(program("many_buffers", "print GC.count"), env:).out.to_i, :<, before * 0.7
  end

  def test_objects_without_write_barriers_are_named_by_class_and_line
    record(program("kept_files"))
    finding = report["findings"].first

    assert_equal %w[write_barrier File Object#describe], finding.values_at("kind", "class", "method")
  end

  def test_unexplained_memory_names_the_part_that_grew
    record(<<~RUBY, "--alloc=light")
      File.binwrite("table", "t" * 4_000_000)
      file = File.open("table")
      $maps = Array.new(40) do
        200_000.times { "a" * 30 }
        IO::Buffer.map(file, nil, 0, IO::Buffer::READONLY).tap { |map| 0.step(3_999_999, 4096) { map.get_value(:U8, _1) } }
      end
    RUBY
    finding = report["findings"].first

    assert_match(/; most of that is mapped files\z/, finding["text"])
    assert_match(/--view memory/, finding["next"])
  end
end
