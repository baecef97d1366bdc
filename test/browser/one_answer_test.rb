# frozen_string_literal: true

require_relative "page_helper"
require_relative "pprof_samples"

# Random queries get one answer from the report, the page and an export. `SEED` repeats a run's queries, and `QUERIES`
# sets how many there are.
class OneAnswerTest < SlotlightTest
  include Page

  QUERIES = Integer(ENV.fetch("QUERIES", 60))
  OBJECTS = %w[bytes objects].freeze
  # Each view's measure in the page, its fields in the report, and its sample types in pprof.
  VIEWS = {
    "allocations" => ["allocated", OBJECTS, %w[alloc_space alloc_objects]],
    "live" => ["live", OBJECTS, %w[inuse_space inuse_objects]],
    "peak" => ["peak", OBJECTS, %w[peak_space peak_objects]],
    "growth" => ["growth", OBJECTS, %w[growth_space growth_objects]],
    "gc" => ["gc", %w[pause_ns collections], %w[pause collections]],
    "time" => ["time", %w[self_ns samples], %w[wall samples]]
  }.freeze
  FILTERS = { thread: %w[main front back], class: %w[Order String Array],
              label: ["route=cart", "plan=free", "plan=free, route=shop", "(no label)"] }.freeze
  SEARCHES = { "site" => %w[family.rb:1 set.rb:], "method" => %w[Object# Set#], "file" => %w[family],
               "gem" => %w[stdlib], "class" => %w[Order rray], "thread" => %w[ont], "label" => %w[cart free] }.freeze

  def test_exact_figures = assert_one_answer("--alloc=exact")

  def test_sampled_figures = assert_one_answer("--alloc=sampled", "--interval=7")

  private

  def assert_one_answer(*flags)
    succeed(*run_command(*flags, "--time=wall"), RUBY, "-I#{LIB}", "#{PROGRAMS}/family.rb")
    write_page
    queries = draw_queries(Random.new(Minitest.seed))
    answers = queries.map { ask_report(_1) }

    assert_operator answers.count { _1[:rows].any? }, :>, QUERIES / 3
    queries.zip(answers, ask_page(queries)) do |query, answer, shown|
      about = "SEED=#{Minitest.seed} #{query}"

      assert_same_figures answer, shown, "The page differs. #{about}"
      assert_same_figures answer, ask_export(query), "The export differs. #{about}"
    end
  end

  def assert_same_figures(*answers, message)
    assert_equal(*answers.map { _1[:rows].reject { |_, own| own == [0, 0] }.merge("(total)" => _1[:total]) }, message)
  end

  def draw_queries(random)
    @processes = report(*recordings)["processes"]
    period_ms = in_page('return page.evaluate(`import("viewer/data.js").then((data) => data.page.period_ns / 1e6)`);')
    times = 0.step(@processes.map { _1["offset_ns"] + _1["duration_ns"] }.max / 1e6, period_ms).map(&:round)
    Array.new(QUERIES) { draw_query(random, times) }
  end

  def draw_query(random, times)
    view = VIEWS.keys.sample(random:)
    absent = VIEWS[view][1] == OBJECTS ? [] : ["class", :class]
    by = (SEARCHES.keys - absent).sample(random:)
    choices = { **FILTERS.except(*absent), app: [true], pid: @processes.map { _1["pid"] }, match: SEARCHES[by] }
    chosen = choices.select { random.rand < 0.3 }.transform_values { _1.sample(random:) }
    { view:, by:, **chosen, **%i[from to].zip(times.sample(2, random:).sort).to_h.select { random.rand < 0.6 } }
  end

  def flags_of(query) = query.to_h { |name, value| [name, %i[from to].include?(name) ? "#{value}ms" : value] }

  def ask_report(query)
    fields = VIEWS[query[:view]][1]
    answer = report(*recordings, **flags_of(query))
    { rows: answer["rows"].to_h { [_1["name"], _1.values_at(*fields)] }, total: answer["total"].values_at(*fields) }
  end

  def state_of(query)
    { view: "table", of: VIEWS[query[:view]][0], q: query[:match], **query.slice(:by, :app, *FILTERS.keys),
      process: @processes.index { _1["pid"] == query[:pid] }, **query.slice(:from, :to).transform_values { _1 / 1e3 } }
  end

  def ask_page(queries)
    states = queries.each_with_index.map { |query, turn| { **state_of(query).compact, turn: } }
    in_page(<<~JS).map { |rows, total| { rows: rows.to_h { [_1[0], _1[1, 2]] }, total: } }
      const found = [];
      for (const state of #{states.to_json}) {
        await go(state);
        found.push([await rows(), await values(".caption")]);
      }
      return found;
    JS
  end

  # An export has no rows, so they are grouped and searched here.
  def ask_export(query)
    flags = flags_of(query).except(:by, :app, :match).map { |name, value| "--#{name}=#{value}" }
    succeed(COMMAND, "export", *recordings, "--format=pprof", *flags, "-o", "out.pb.gz")
    samples = PprofSamples.new(succeed("go", "tool", "pprof", "-raw", "out.pb.gz").out)
    rows = samples.rows(VIEWS[query[:view]][2], query[:by], to_app: query[:app], keeps_builtins: query[:view] == "time")
    rows.select! { |name, _| name.include?(query.fetch(:match, "")) }
    { rows:, total: [0, 1].map { |at| rows.values.sum { _1[at] } } }
  end
end
