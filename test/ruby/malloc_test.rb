# frozen_string_literal: true

require_relative "malloc_helper"

# Every way to allocate is seen, with its stack, and so is every way to free.
class MallocCoverageTest < MallocTest
  WAYS = %w[malloc calloc realloc memalign aligned_alloc posix_memalign valloc strdup xmalloc xcalloc xrealloc].freeze

  ALLOCATORS.each do |allocator, env|
    define_method("test_each_function_of_#{allocator}_is_seen") do
      record(<<~RUBY, "--alloc=light", env:)
        #{loading}
        #{WAYS.inspect}.each do |way|
          400.times { Allocators.send("lose_\#{way}", 64_000).send("free_\#{way}", 64_000) }
        end
      RUBY
      live = native(by: :function, match: "_")
      WAYS.each { assert_estimates 25_600_000, live["lose_#{_1}"] || live["by_#{_1}"], _1 }

      assert_empty(live.select { |name, bytes| name.start_with?("free_") && bytes.positive? })
    end

    define_method("test_the_operators_of_cpp_are_seen_under_#{allocator}") do
      record(<<~RUBY, env:)
        #{loading("operators.cpp")}
        def lose = Operators.lose
        def release = Operators.release
        600.times { lose && release }
        abort "no bad_alloc" unless Operators.throws(2**62)
      RUBY
      live = native(by: :method)

      assert_estimates 600 * 4 * 16_384, live["Object#lose"]
      assert_equal 0, live.fetch("Object#release", 0)
      assert_estimates 600 * 4 * 16_384, native(by: :method, of: "allocated_bytes")["Object#release"]
    end
  end

  def test_forks_from_threads_traps_and_compaction_are_unharmed
    ALLOCATORS.each_value do |env|
      result = succeed(*run_command, RUBY, *JITS.last, File.join(SOURCES, "commotion.rb"), "24", env:)

      assert_equal ["ok\n", ""], [result.out, result.err]
      assert_operator report(view: :native).dig("total", "bytes"), :<, 10_000_000
    end
  end

  def test_code_without_the_gvl_has_its_ruby_stack_thread_and_label
    record(<<~RUBY)
      #{loading}
      def alone = Allocators.lose_without_gvl(64_000)
      def beside_others = Allocators.lose_without_gvl(64_000)
      400.times { alone }
      busy = Thread.new { loop { Array.new(100) { +"" } && Thread.pass } }
      Thread.new do
        Thread.current.name = "db"
        Slotlight.label(job: "import") { 400.times { beside_others } }
      end.join
      busy.kill
    RUBY

    assert_estimates 25_600_000, native(by: :method, thread: "main")["Object#alone"]
    assert_estimates 25_600_000, native(by: :method, thread: "db", label: "job=import")["Object#beside_others"]
    assert_estimates 51_200_000, native(by: :function)["lose_elsewhere"]
  end

  def test_a_thread_that_ruby_does_not_know_has_its_own_name
    record("#{loading}400.times { Allocators.lose_on_own_thread(64_000) }")

    assert_estimates 25_600_000, native(by: :function, thread: "native helper")["lose_elsewhere"]
  end

  def test_a_jit_gives_the_right_line
    record("#{loading}def lose\n  Allocators.lose_malloc(64_000)\nend\n400.times { lose }", ruby: JITS.last)

    assert_estimates 25_600_000, native(by: :site)[path("main.rb:3")] || native(by: :site)["main.rb:3"]
  end

  def test_a_child_has_its_own_blocks_and_not_its_parents
    record(<<~RUBY)
      #{loading}
      400.times { Allocators.lose_malloc(64_000) }
      Process.wait(Thread.new { fork { 400.times { Allocators.lose_calloc(64_000) } } }.value)
    RUBY
    parent, child = ["out.slot", *(recordings - ["out.slot"])].map { native(_1, by: :function) }

    assert_estimates 25_600_000, parent["lose_malloc"]
    assert_estimates 25_600_000, child["lose_calloc"]
    assert_equal [nil, nil], [parent["lose_calloc"], child["lose_malloc"]]
  end

  def test_a_block_is_in_the_file_as_soon_as_it_makes_a_new_high
    execute(*run_command, RUBY,
            write("main.rb", "#{loading}Allocators.lose_malloc(30_000_000)\nProcess.kill(:KILL, $$)"))

    assert_in_delta 30_000_000, native(by: :function)["lose_malloc"], 1
  end

  def test_the_last_piece_alone_has_the_blocks_of_earlier_ones
    record("#{loading}Allocators.lose_malloc(30_000_000)\n300.times { 'x' * 100_000 and GC.start(full_mark: false) }",
           "--rotate-size=10kB")
    earlier = recordings - ["out.slot"]
    whole = native(by: :function)["lose_malloc"]
    earlier.each { File.delete(path(_1)) }

    refute_empty earlier
    [whole, native(by: :function)["lose_malloc"]].each { assert_in_delta 30_000_000, _1, 1 }
  end

  def test_a_program_at_a_fixed_address_is_sampled
    folder = RbConfig::CONFIG["libdir"]
    host = build("host.c", "-fno-pie", "-no-pie", "-L#{folder}", "-Wl,-rpath,#{folder},--allow-shlib-undefined",
                 "-l#{RbConfig::CONFIG["RUBY_SO_NAME"]}", name: "host")
    result = succeed(*run_command, host, write("main.rb", <<~RUBY))
      #{loading}400.times { Allocators.lose_xmalloc(64_000).free_malloc(64_000) }
    RUBY

    assert_empty result.err
    assert_estimates 25_600_000, report(view: :native).dig("total", "bytes")
  end
end
