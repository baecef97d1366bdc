# frozen_string_literal: true

require_relative "test_helper"

# The main Ractor allocates while others collect. A hook that is unsafe there crashes within a second.
class RactorRacesTest < SlotlightTest
  RIVALS = <<~RUBY
    Warning[:experimental] = false
    rivals = Array.new(2) { Ractor.new { 1000.times.sum { Array.new(5000) { Object.new }.size } } }
  RUBY
  RACE = <<~RUBY
    100_000.times { caller_locations(0, 1).first.path }
    print rivals.sum { |rival| rival.respond_to?(:value) ? rival.value : rival.take }
  RUBY
  # Enough collections for light mode to have its hook off.
  WARM_UP = "300.times { GC.start(full_mark: false) }\n"
  TOTAL = "10000000"

  { exact: %w[--alloc=exact], sampled: %w[--alloc=sampled], light: %w[--alloc=light], timeline: %w[--alloc=off],
    heap_map: %w[--alloc=off --heap-map], time: %w[--time=wall] }.each do |name, flags|
    define_method(:"test_#{name}_mode") do
      assert_equal TOTAL, record(WARM_UP + RIVALS + RACE, *flags).out
    end
  end

  { recording: 'Slotlight.record(output: "out.slot")',
    heap_map: 'Slotlight.record(output: "out.slot", alloc: :off, heap_map: true)',
    count: "Slotlight.count(keep: 1_000_000)",
    log: "GC::Tracer.start_logging(File::NULL)",
    object_log: "GC::Tracer.start_logging(File::NULL, events: %i[newobj], gc_stat: false, gc_latest_gc_info: false)" }
    .each do |name, call|
    define_method(:"test_#{name}_that_starts_before_the_ractors") do
      assert_equal TOTAL, run_with_api("require 'gc_tracer'\n#{call} {\n#{RIVALS}#{RACE}}").out
    end

    define_method(:"test_#{name}_that_starts_after_the_ractors") do
      assert_equal TOTAL, run_with_api("require 'gc_tracer'\n#{RIVALS}#{call} {\n#{RACE}}").out
    end
  end

  # Each is Slotlight's work outside a hook, which must take no lock of the VM's.
  def test_starts_loads_and_labels_beside_a_ractor_that_allocates
    skip "only from 4.0 do Ractors share hooks" if VERSION < 4
    write("part.rb", "Object.new")
    result = run_with_api(<<~'RUBY')
      Warning[:experimental] = false
      Slotlight.record(output: File::NULL) { load "./part.rb" }
      Ractor.new { loop { Object.new } }
      40.times do |round|
        Slotlight.record(output: File::NULL) do
          20.times { eval("def step_#{round}_#{_1} = load('./part.rb')\nSlotlight.label(n: 1) { step_#{round}_#{_1} }") }
          Thread.new { Slotlight.label(n: 2) { load "./part.rb" } }.tap { _1.name = "caf\xE9".force_encoding("ISO-8859-1") }.join
        end
      end
      $stdout.syswrite("ok")
      exit!(0)
    RUBY

    assert_equal "ok", result.out
  end

  # The C library spoils what is freed, so that a hook which runs after that crashes.
  SPOIL_FREED_MEMORY = { "MALLOC_PERTURB_" => "165", "GLIBC_TUNABLES" => "glibc.malloc.tcache_count=0" }.freeze

  # In one test, since each needs two cores to race.
  def test_hooks_come_and_go_while_a_ractor_fires_them
    skip "only from 4.0 do Ractors share hooks" if VERSION < 4
    ["record(output: File::NULL, alloc: :off) { Object.new }", "count { Object.new }",
     "count(keep: 1) { 100.times { Object.new } }"].each do |call|
      result = run_with_api(<<~RUBY, env: SPOIL_FREED_MEMORY)
        Warning[:experimental] = false
        Ractor.new { loop { Object.new } }
        deadline = Time.now + 4
        Slotlight.#{call} until Time.now > deadline
        $stdout.syswrite("ok")
        exit!(0)
      RUBY

      assert_equal ["ok", ""], [result.out, result.err]
    end
  end

  def test_a_nearly_full_stack_while_a_ractor_collects_hangs_nothing
    skip "only from 4.0 does a change of hooks stop other Ractors" if VERSION < 4
    program = "load '#{PROGRAMS}/ractor_at_full_stack.rb'"

    assert_equal "ok\n", record("#{program}\nstrain_the_stack").out
    assert_equal 5000, objects_of("AfterFullStackItem")
    assert_warns(/missed \d+ of the objects, because the machine stack was nearly full/)
    ["Slotlight.count(keep: 1_000_000)", "GC::Tracer.start_logging(File::NULL, events: %i[newobj])"].each do |call|
      assert_equal "ok\n", run_with_api("require 'gc_tracer'\n#{program}\n#{call} { strain_the_stack }").out
    end
  end

  # Only Ractors that run at the same instant lose counts, so on a busy machine it may never happen.
  def test_gc_statistics_that_wrap_around
    result = run_with_api(<<~RUBY)
      require "gc_tracer"
      Warning[:experimental] = false
      GC::Tracer.start_logging(File::NULL)
      Slotlight.record(output: "out.slot", alloc: :off) do
        Ractor.new { loop { Array.new(5000) { Object.new } } }
        deadline = Time.now + 6
        Array.new(5000) { Object.new } until GC.stat(:heap_live_slots) > 2**62 || Time.now > deadline
        10.times { GC.start }
      end
      $stdout.syswrite("ok")
      exit!(0)
    RUBY

    assert_equal "ok", result.out
  end
end
