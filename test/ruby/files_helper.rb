# frozen_string_literal: true

require_relative "test_helper"

# For the tests of which file gets which name, and that none is lost on the way.
class FilesTest < SlotlightTest
  PRELUDE = <<~RUBY
    class Item; end
    def items(count) = count.times { Item.new }
    def rotate_until(name) = (GC.start(full_mark: false) until File.exist?(name))
    def wait_for(name) = (sleep 0.01 until File.exist?(name))
  RUBY
  ROTATE = "--rotate-size=10kB"

  private

  def program(source)
    write("prelude.rb", <<~RUBY)
      #{PRELUDE}
      def kill = Process.kill(:KILL, $$)
      def become(source) = exec(RbConfig.ruby, "-r./prelude", "-e", source)
    RUBY
    ["-r./prelude", "-e", source]
  end

  def run_program(source, *flags) = execute(*run_command(*flags), RUBY, *program(source))

  def contents(pattern) = Dir.glob(pattern, base: @dir).to_h { [File.basename(_1), File.binread(path(_1))] }

  def archives(name = "out.slot") = Dir.glob("#{name}.earlier/*", base: @dir).sort_by { File.basename(_1).to_i }

  def archived_items = archives.map { objects_of("Item", *Dir.glob("#{_1}/*.slot", base: @dir)) }
end
