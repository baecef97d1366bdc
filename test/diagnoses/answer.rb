# frozen_string_literal: true

module Diagnoses
  # What is known to be true of a program. It stands in the program's first comment, or in applications.yml:
  #
  #   finds: nothing               or a kind of finding, then any methods that may be named, joined by "or"
  #   label: endpoint=users#show   the label that the finding must have
  #   line: CACHE[key] =           text on the line that its app_site must be
  #   snapshot line: subscribe     the same, where the recording has a snapshot
  #   also: Cart#add, Log.write    methods that further findings must name
  #   may advise: Process.warmup   what a true remark on a healthy program may end in
  #   objects: 120_000             about how many objects leak
  #   bytes: 60_000_000            how much leaks, or with "or more" the least
  #   gem: json                    whose C code leaks it
  #   options: --time cpu          what `slotlight run` needs to see it
  class Answer
    LEAK_THAT_LIGHT_MODE_SEES = { "objects" => 100_000, "bytes" => 30_000_000 }.freeze
    KINDS_THAT_NEED_NO_OBJECTS = %w[cpu gvl native peak].freeze

    def self.stated_in(file)
      comment = File.foreach(file).take_while { _1.start_with?("#", "//") }.join
      new(comment.scan(%r{^(?:#|//) ([a-z ]+): (.+)$}).to_h, [file])
    end

    # `sources` are the files that a finding's line may be in.
    def initialize(fields, sources)
      @fields = fields
      @kind, methods = @fields.fetch("finds").split(" ", 2)
      @methods = methods.to_s.split(" or ")
      @sources = sources
    end

    def [](field) = @fields[field]

    def to_s = @fields.slice("finds", "label", "line", "snapshot line", "also", "bytes").values.join(", ")

    def healthy? = @kind == "nothing"

    def options = self["options"].to_s.split

    # Whether a recording in this mode has to show the cause.
    def due_in?(mode)
      !mode.light? || KINDS_THAT_NEED_NO_OBJECTS.include?(@kind) ||
        LEAK_THAT_LIGHT_MODE_SEES.any? { |field, least| self[field].to_i >= least }
    end

    # A mode that need not see the cause may be silent about it, but must not blame another leak.
    def met_by?(findings, mode)
      return findings.all? { remark?(_1) } if healthy?
      return findings.none? { leak?(_1) } || cause?(findings.first, mode) unless due_in?(mode)

      findings.any? && cause?(findings.first, mode) && (mode.light? || others_named?(findings))
    end

    # Whether a finding's size is the true one, to within so many times its stated 95% error. One that is exact may
    # differ a little, for the objects' slots and their container.
    def sized_by?(finding, errors)
      return true unless self["bytes"]

      excess = finding["bytes"] - self["bytes"].to_i
      (excess.positive? && self["bytes"].to_s.end_with?("or more")) ||
        excess.abs <= [errors * finding["bytes_error"].to_f, self["bytes"].to_i / 100].max
    end

    private

    def remark?(finding) = self["may advise"] && finding.dig("advice", "paste") == self["may advise"]

    def cause?(finding, mode)
      line = (self["snapshot line"] if mode.snapshot?) || self["line"]
      finding["kind"] == @kind && method?(finding) && names?(finding) &&
        (line.nil? || source_at(finding["app_site"]).include?(line))
    end

    def leak?(finding) = %w[growth native].include?(finding["kind"])

    def names?(finding) = @fields.slice("label", "gem") <= finding

    def others_named?(findings) = (self["also"].to_s.split(", ") - findings.map { method_of(_1) }).empty?

    # A block belongs to the method that it is written in.
    def method_of(finding) = finding["method"].to_s.sub(/\Ablock (\(.*?\) )?in /, "")

    def method?(finding) = @methods.empty? || @methods.include?(method_of(finding))

    # By the file's name alone, since the recording may have been made in another folder.
    def source_at(site)
      file, _, line = site.to_s.rpartition(":")
      source = @sources.find { File.basename(_1) == File.basename(file) }
      source ? File.readlines(source)[line.to_i - 1].to_s : ""
    end
  end
end
