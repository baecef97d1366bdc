# finds: nothing
# 120 models are autoloaded one by one as the run reaches them, and each builds a table as it loads.
require "tmpdir"
require_relative "../../work"

def respond(model, number) = compute("#{model::COLUMNS[number % 600]} = #{number}".size)

Dir.mktmpdir do |folder|
  names = Array.new(120) do |id|
    name = "Model#{id}"
    readers = Array.new(60) { "def field#{_1} = @fields[#{_1}]" }.join("\n")
    File.write("#{folder}/#{name}.rb", "class #{name}\nCOLUMNS = Array.new(600) { _1.to_s * 20 }\n#{readers}\nend")
    Object.autoload(name, "#{folder}/#{name}.rb")
    name
  end
  names.each { |name| 7000.times { respond(Object.const_get(name), _1) } }
end
