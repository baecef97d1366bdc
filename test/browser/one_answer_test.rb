# frozen_string_literal: true

require_relative "../ruby/native_helper"
require_relative "page_helper"
require_relative "pprof_samples"

# Random queries get one answer from the report, the page and an export. `SEED` draws other queries, and `QUERIES`
# sets how many of them have rows.
class OneAnswerTest < SlotlightTest
  include NativeHelper
  include Page

  QUERIES = Integer(ENV.fetch("QUERIES", 30))
  SEED = Integer(ENV.fetch("SEED", 1))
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
  # The report has all of these in one view, with blocks only for what is alive.
  NATIVE_VIEWS = {
    "native" => ["native", %w[bytes blocks], %w[native_space native_blocks]],
    "native-growth" => ["native_growth", %w[growth_bytes], %w[native_growth_space]],
    "native-allocations" => ["native_allocated", %w[allocated_bytes], %w[native_alloc_space]]
  }.freeze
  NATIVE_SEARCHES = { "function" => %w[entry copy], "library" => %w[leaky], "gem" => %w[leaky], "site" => %w[family],
                      "method" => %w[serve apart], "thread" => %w[ont], "label" => %w[cart] }.freeze
  FILTERS = { thread: %w[main front back], class: %w[Order String Array],
              label: ["route=cart", "plan=free", "plan=free, route=shop", "(no label)"] }.freeze
  SEARCHES = { "site" => %w[family.rb:1 set.rb:], "method" => %w[Object# Set#], "file" => %w[family],
               "gem" => %w[stdlib], "class" => %w[Order rray], "thread" => %w[ont], "label" => %w[cart free] }.freeze

  def test_exact_figures = assert_one_answer("--alloc=exact")

  def test_sampled_figures = assert_one_answer("--alloc=sampled", "--interval=7")

  def test_light_figures = assert_one_answer("--alloc=light", "--interval=7")

  def test_native_figures
    compile("-g")

    assert_one_answer("--alloc=exact", program: ["-r./#{LIBRARY}", "#{SOURCES}/family.rb"], views: NATIVE_VIEWS)
  end

  private

  def native? = @views == NATIVE_VIEWS

  def assert_one_answer(*flags, program: "#{PROGRAMS}/family.rb", views: VIEWS)
    @views = views
    succeed(*run_command(*flags, "--time=wall"), RUBY, "-I#{LIB}", *program)
    write_page
    queries, answers = draw_answered_queries(Random.new(SEED)).transpose

    queries.zip(answers, ask_page(queries)) do |query, answer, shown|
      assert_same_figures answer, shown, "The page differs. SEED=#{SEED} #{query}"
      assert_same_figures answer, ask_export(query), "The export differs. SEED=#{SEED} #{query}"
    end
  end

  # Answers have each row's size and count, and then their errors. Estimates have fractions, which the report rounds in
  # each row, and an export in each of its samples.
  def assert_same_figures(expected, actual, message)
    (expected.keys | actual.keys).each do |name|
      figures, slack = actual.fetch(name, { figures: [0, 0], slack: 0 }).values_at(:figures, :slack)
      wanted = expected.fetch(name, [0, 0])

      assert figures.zip(wanted).all? { |one, other| (one - other.to_f).abs <= slack },
             "#{message}\n#{name}: #{figures} is not #{wanted}"
    end
  end

  # An answer with no rows has only its total.
  def draw_answered_queries(random)
    @processes = report(*recordings)["processes"]
    period_ms = in_page('return page.evaluate(`import("viewer/data.js").then((data) => data.page.period_ns / 1e6)`);')
    times = 0.step(@processes.map { _1["offset_ns"] + _1["duration_ns"] }.max / 1e6, period_ms).map(&:round)
    (1..(QUERIES * 10)).each_with_object([]) do |_, drawn|
      drawn << draw_query(random, times).then { [_1, ask_report(_1)] }
      return drawn if drawn.count { |_, answer| answer.size > 1 } == QUERIES
    end

    flunk "too few answers have rows"
  end

  def draw_query(random, times)
    view = @views.keys.sample(random:)
    absent = @views[view][1] == OBJECTS ? [] : ["class", :class]
    searches = native? ? NATIVE_SEARCHES : SEARCHES
    by = (searches.keys - absent).sample(random:)
    choices = { **FILTERS.except(*absent), app: [true], pid: @processes.map { _1["pid"] }, match: searches[by] }
    chosen = choices.select { random.rand < 0.3 }.transform_values { _1.sample(random:) }
    { view:, by:, **chosen, **%i[from to].zip(times.sample(2, random:).sort).to_h.select { random.rand < 0.6 } }
  end

  def flags_of(query) = query.to_h { |name, value| [name, %i[from to].include?(name) ? "#{value}ms" : value] }

  def ask_report(query)
    fields = @views[query[:view]][1].then { |own| own + own.map { "#{_1}_error" } }
    answer = report(*recordings, **flags_of(query), **(native? ? { view: :native } : {}))
    rows = native? ? answer["rows"].reject { _1[fields.first].zero? } : answer["rows"]
    [*rows, answer["total"]].to_h { [_1.fetch("name", "(total)"), _1.values_at(*fields)] }
  end

  def state_of(query)
    { view: "table", of: @views[query[:view]][0], q: query[:match], **query.slice(:by, :app, *FILTERS.keys),
      process: @processes.index { _1["pid"] == query[:pid] }, **query.slice(:from, :to).transform_values { _1 / 1e3 } }
  end

  def ask_page(queries)
    states = queries.each_with_index.map { |query, turn| { **state_of(query).compact, turn: } }
    in_page(<<~JS).map { |rows| rows.to_h { |name, *figures| [name, { figures:, slack: 0.6 }] } }
      const found = [];
      for (const state of #{states.to_json}) {
        await go(state);
        const names = [...(await rows()).map(([name]) => name), "(total)"];
        const figures = [...(await estimates("[aria-label=Rows] tbody tr")), ...(await estimates(".caption"))];
        const isOfBytes = state.of.startsWith("native_");
        found.push(figures.map(([size, count], at) =>
          [names[at], ...(isOfBytes ? size : [size[0], count[0], size[1], count[1]])]));
      }
      return found;
    JS
  end

  # An export has no rows, so they are grouped and searched here.
  def ask_export(query)
    flags = flags_of(query).except(:by, :app, :match).map { |name, value| "--#{name}=#{value}" }
    succeed(COMMAND, "export", *recordings, "--format=pprof", *flags, "-o", "out.pb.gz")
    samples = PprofSamples.new(succeed("go", "tool", "pprof", "-raw", "out.pb.gz").out)
    groups = samples.group(query[:by], to_app: query[:app], keeps_builtins: query[:view] == "time")
    groups.select! { |name, _| name.include?(query.fetch(:match, "")) }
    groups.merge("(total)" => groups.values.flatten).transform_values { sum_samples(_1, @views[query[:view]][2]) }
  end

  def sum_samples(samples, types)
    is_light = @processes.any? { _1.key?("cycles_by_chance") }
    { figures: types.map { |type| samples.sum { _1.fetch(type) } }, slack: is_light || native? ? samples.size + 1 : 0 }
  end
end
