# frozen_string_literal: true

# The samples that `go tool pprof -raw` prints, grouped by the rules that docs/reports.md gives for keys.
class PprofSamples
  Frame = Struct.new(:name, :file, :line, :library) do
    def builtin? = file.empty? || file.start_with?("<internal:")
    def stdlib? = file.start_with?(*RbConfig::CONFIG.values_at("rubylibdir", "rubyarchdir", "vendordir").compact)
    def slotlight? = file.start_with?(File.expand_path("../../lib/", __dir__))
    def app? = !builtin? && !stdlib? && !slotlight?
    # A built-in method has no file or gem, but a marker such as "(GC)" is a row under every key.
    def row_by?(key) = %w[site method].include?(key) || name.match?(/\A\([^)]*\)\z/)

    def gem_of_library = library[%r{/gems/(\w+)-}, 1] || Frame.new(name, library).then { _1.gem if _1.stdlib? }
    def site = "#{file}:#{library && line == "0" ? name : line}"

    def gem
      return "(built in)" if builtin? || library
      return "slotlight" if slotlight?

      app? ? "(app)" : "#{file[%r{.*/(?:\d\.\d\.0|vendor_ruby)/(\w+)}, 1]} (stdlib)"
    end
  end

  def initialize(text)
    samples, locations, mappings = text.split(/^(?:Samples:|Locations|Mappings)\n/)[1, 3]
    libraries = mappings.scan(/^(\d+): \S+ (\S+)/).to_h.except("1")
    @types = samples.lines[0].split.map { _1[/\w+/] }
    @frames = locations.scan(/^ *(\d+): 0x0 M=(\d+) (.*?) (\S*):(\d+)(?::\d+)? s=/)
                       .to_h { |id, mapping, *place| [id, Frame.new(*place, libraries[mapping])] }
    @samples = samples.scan(/^([ \d-]+): ([\d ]*)\n(.*\]$)?/)
  end

  # By each row's name, its samples' values by type.
  def group(key, **charging)
    groups = @samples.group_by { |_, stack, tags| name_of(key, @frames.values_at(*stack.split), tags.to_s, **charging) }
    groups.transform_values { |samples| samples.map { |values, _| @types.zip(values.split.map(&:to_i)).to_h } }
  end

  private

  def name_of(key, stack, tags, **charging)
    tags = tags.scan(/(\w+):\[(.*?)\](?= |\z)/).to_h
    return tags.fetch(key, "") if %w[class thread].include?(key)
    return label_of(tags.except("class", "thread", "pid")) if key == "label"

    in_c, in_ruby = stack.partition(&:library)
    name_in_c(key, in_c, charging[:to_app] && in_ruby.any?) ||
      name_in_code(key, in_ruby.empty? ? function_of(in_c) : charged_frame(key, in_ruby, **charging))
  end

  def function_of(frames) = frames.find { !File.basename(_1.library).start_with?("libc.", "ld-") } || frames.last

  def name_in_c(key, frames, is_for_app)
    return function_of(frames).name if key == "function"
    return function_of(frames).library if key == "library"

    frames.filter_map(&:gem_of_library).first if key == "gem" && !is_for_app
  end

  def charged_frame(key, stack, to_app:, keeps_builtins:)
    site = stack.grep_v(:builtin?.to_proc).first || stack.first
    return stack.find(&:app?) || site if to_app

    keeps_builtins && stack.first.row_by?(key) ? stack.first : site
  end

  def label_of(tags) = tags.empty? ? "(no label)" : tags.sort.map { _1.join("=") }.join(", ")

  def name_in_code(key, frame)
    return frame.name if key == "method" || (frame.file.empty? && frame.row_by?(key))
    return frame.gem if key == "gem" || frame.file.empty?

    key == "file" ? frame.file : frame.site
  end
end
