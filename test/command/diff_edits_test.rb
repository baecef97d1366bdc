# frozen_string_literal: true

require_relative "../mono/mono_helper"

# Edits a class of short methods, and expects `diff` to name what was changed and nothing else.
class DiffEditsTest < MonoTest
  # In the last ones, a renamed method gets an object or a line more for being the first to run.
  SEEDS = [*1..Integer(ENV.fetch("DIFF_SEEDS", 12)), 57, 62, 82].uniq.freeze
  # Defining a method or calling it for the first time makes a few objects in the VM.
  NOISE = 100
  FORMS = ["def NAME = BODY", "def NAME; BODY; end", "def NAME\n    BODY\n  end", "define_method(:NAME) { BODY }",
           "public def NAME = BODY"].freeze
  # Each makes COUNT objects, and one more at most.
  BODIES = ["Array.new(COUNT) { Object.new }", "COUNT.times { Object.new }", "Array.new(COUNT) { [_1] }",
            "COUNT.times { String.new }"].freeze

  # `id` stays through a change of name. One with no objects only returns a number.
  Definition = Struct.new(:id, :name, :form, :body, :objects) do
    def source = "  #{form.sub("NAME", name).sub("BODY", objects.zero? ? "7" : body.sub("COUNT", objects.to_s))}\n"
  end

  # Makes a list of definitions, and an edited one. No two counts are near each other.
  class Editor
    attr_reader :before, :after

    def initialize(seed)
      @random = Random.new(seed)
      @counts = (1..40).map { _1 * 500 }.shuffle(random: @random)
      @before = Array.new(@random.rand(3..7)) { definition }
      @after = @before.map(&:dup)
      @random.rand(1..4).times { send(%i[add add_idle remove move reorder rename].sample(random: @random)) }
      kept = @after.select { |own| @before.include?(own) && own.objects.positive? }
      kept.sample(random: @random)&.objects = @counts.pop
    end

    private

    def definition
      count = @counts.pop
      Definition.new(count, "m#{count}", FORMS.sample(random: @random), BODIES.sample(random: @random), count)
    end

    def insert(own) = @after.insert(@random.rand(0..@after.size), own)

    def add = insert(definition)

    def add_idle = insert(definition.tap { _1.objects = 0 })

    def remove = @after.size > 1 ? @after.delete_at(@random.rand(@after.size)) : nil

    def move = remove&.then { insert(_1) }

    def reorder = @after.shuffle!(random: @random)

    def rename = @after.sample(random: @random).name += "_renamed"
  end

  SEEDS.each do |seed|
    define_method(:"test_random_edits_of_seed_#{seed}") do
      editor = Editor.new(seed)
      sides = { "one" => editor.before, "two" => editor.after }
      sources = sides.map { |name, definitions| record_version(name, program_of(definitions)) }
      expected = changes_between(*sides.values)

      %w[site method stack].each do |key|
        assert_equal expected, changes_by(key), "by #{key}, of\n#{sources.join("\n")}"
      end
    end
  end

  SHOP = <<~RUBY
    class Shop
      def names = Array.new(20_000) { |i| "item \#{i}" }
      def blobs = Array.new(100) { "x" * 1000 }
      def pairs = Array.new(5_000) { |i| [i, i] }
    end
    shop = Shop.new
    10.times { shop.names && shop.blobs && shop.pairs }
  RUBY

  def test_a_new_line_above_the_method_that_got_worse_blames_no_other
    record_version("one", SHOP)
    record_version("two", SHOP.sub("Shop\n", "Shop\n  def width = 2000\n").sub("* 1000", "* width"))

    %w[site method stack file gem class label thread].each do |key|
      first, *others = rows_of("--by", key)

      assert_in_delta 1_000_000, first["bytes"], 300_000, key
      assert_empty others.select { _1["bytes"].abs > 5000 }, key
    end
    assert_match(/site\n +\+1.\d MB .* shop.rb:4  Shop#blobs\n/, slotlight("diff", "one.slot", "two.slot").out)
  end

  def test_lambdas_and_methods_that_share_a_line_or_are_defined_by_a_method_keep_their_rows
    lines = ["$a = -> { 1000.times { Object.new } }", "$b = -> { 2000.times { Object.new } }",
             "def a = 3000.times { Object.new }; def b = 1", "def c = 4000.times { Object.new }; def d = 1"]
    ["class Shop\n%s\nend", "class Shop\nclass << self\n%s\nend\nend", "def make\n%s\nend\nmake"].each do |frame|
      run = "\n[$a, $b].each(&:call)\n" \
            "on = defined?(Shop) ? (Shop.respond_to?(:a) ? Shop : Shop.new) : self\n%i[a b c d].each { on.send(_1) }"
      record_version("one", format(frame, lines.join("\n")) + run)
      record_version("two", format(frame, ["def e = 1", *lines.reverse].join("\n").sub("4000", "4500")) + run)

      assert_equal([[4000, 4500]], changes_by("site").map { _1.last(2) }, frame)
    end
  end

  def test_a_new_csharp_method_renumbers_the_lambdas_and_changes_nothing_else
    methods = { "Names" => 2000, "Pairs" => 3000 }
    { "one" => methods, "two" => { "Added" => 1000, **methods, "Pairs" => 3500 } }.each do |name, counts|
      bodies = counts.map { |own, count| "static void #{own}(int n) { Run(#{count}, () => new int[n]); }\n" }
      write("Shop.cs", "static class Shop {\n#{bodies.join}static object sink;\n" \
                       "static void Run(int n, System.Func<object> make) { while (n-- > 0) sink = make(); }\n" \
                       "static void Main() { #{counts.keys.map { "#{_1}(1);" }.join} } }")
      succeed("mcs", "-debug", "Shop.cs")
      succeed(COMMAND, "run", "-q", "-o", "#{name}.slot", "--", MONO, "Shop.exe")
    end

    %w[site method stack].each do |key|
      assert_equal [[0, 1000], [3000, 3500]], changes_by(key).map { _1.last(2) }.sort, key
    end
  end

  private

  def program_of(definitions)
    "class Shop\n#{definitions.map(&:source).join}end\nshop = Shop.new\n#{definitions.map { "shop.#{_1.name}\n" }.join}"
  end

  def record_version(name, source)
    FileUtils.rm_f(path("#{name}.slot"))
    succeed(COMMAND, "run", "-q", "-o", "#{name}.slot", "--", RUBY, write("shop.rb", source))
    source
  end

  def rows_of(*flags)
    JSON.parse(succeed(COMMAND, "diff", "one.slot", "two.slot", "--top=0", "--json", *flags).out)["rows"]
  end

  # Rows of the method's last name, and its objects before and after.
  def changes_between(before, after)
    (before + after).group_by(&:id).filter_map do |id, versions|
      counts = [before, after].map { |side| side.find { _1.id == id }&.objects || 0 }
      [versions.last.name, *counts] if counts.uniq.size == 2
    end.sort
  end

  def changes_by(key)
    rows_of("--by", key).select { _1["objects"].abs > NOISE }.map do |row|
      [(row["method"] || row["name"])[/Shop#(\w+)/, 1].to_s, *%w[before after].map { row.dig(_1, "objects").round(-2) }]
    end.sort
  end
end
