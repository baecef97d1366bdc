# expect: OddNameItem allocated=2400 live=2400
# Allocates under method, class, thread and eval-file names holding non-UTF-8 bytes, quotes, separators and
# markup; every output must stay well formed.
class OddNameItem; end
LABELS = ["größe_計測", "caf\xE9".dup.force_encoding("ISO-8859-1"), "表示".encode("Shift_JIS"),
          "raw\xFF\xFE".b, "dq\"bs\\sq'", "semi;colon 42", "two\nlines\t\e", "</script><b>&amp;"].freeze
$kept = []
LABELS.each_with_index do |label, i|
  host = Object.new
  line = [1, 0, -7, 70_000][i % 4]
  path = "/no/such/dir/".dup.force_encoding(label.encoding) << label << ".rb"
  source = "proc { 300.times { $kept << OddNameItem.new; 300.times { } } }"
  body = Object.new.instance_eval(source, path, line)
  host.define_singleton_method(label.to_sym, &body)
  Thread.new do
    Thread.current.name = label
    host.send(label.to_sym)
  end.join
end
$classes = LABELS.first(3).map { |label| Object.const_set("K".encode(label.encoding) + label, Class.new) }
$classes << Class.new
$classes.last.set_temporary_name("tmp \"<x>\";y") if Module.method_defined?(:set_temporary_name)
$instances = $classes.map(&:new)
abort "wrong count" unless $kept.size == 2400
puts "ok"
