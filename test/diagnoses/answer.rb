# frozen_string_literal: true

module Diagnoses
  # What is known to be true of a program. It stands in the program's first comment, or in applications.yml:
  #
  #   finds: nothing               or a kind of finding, then any methods that may be named, joined by "or"
  #   label: endpoint=users#show   the label that the finding must have
  #   line: CACHE[key] =           text on the line that its app_site must be
  #   snapshot line: subscribe     the same, where the recording has a snapshot
  #   also: Cart#add, Log.write    methods that further findings must name
  #   at least: growth <main>      what tests ask for where Slotlight falls short. The score counts it a miss.
  #   objects: 120_000             about how many objects leak
  #   options: --time cpu          what `slotlight run` needs to see it
  class Answer
    LEAK_THAT_LIGHT_MODE_SEES = 100_000
    KINDS_THAT_NEED_NO_OBJECTS = %w[cpu gvl].freeze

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

    def to_s = @fields.slice("finds", "label", "line", "snapshot line", "also").values.join(", ")

    def at_least = self["at least"] ? Answer.new({ "finds" => self["at least"] }, @sources) : self

    def healthy? = @kind == "nothing"

    def options = self["options"].to_s.split

    # Whether a recording in this mode has to show the cause.
    def due_in?(mode)
      !mode.light? || KINDS_THAT_NEED_NO_OBJECTS.include?(@kind) || self["objects"].to_i >= LEAK_THAT_LIGHT_MODE_SEES
    end

    # A mode that need not see the cause may be silent about it, but must not blame another leak.
    def met_by?(findings, mode)
      return findings.empty? if healthy?
      return findings.none? { _1["kind"] == "growth" } || cause?(findings.first, mode) unless due_in?(mode)

      findings.any? && cause?(findings.first, mode) && (mode.light? || others_named?(findings))
    end

    private

    def cause?(finding, mode)
      line = (self["snapshot line"] if mode.snapshot?) || self["line"]
      finding["kind"] == @kind && method?(finding) && label?(finding["label"]) &&
        (line.nil? || source_at(finding["app_site"]).include?(line))
    end

    def others_named?(findings) = (self["also"].to_s.split(", ") - findings.map { method_of(_1) }).empty?

    # A block belongs to the method that it is written in.
    def method_of(finding) = finding["method"].to_s.sub(/\Ablock (\(.*?\) )?in /, "")

    def method?(finding) = @methods.empty? || @methods.include?(method_of(finding))

    def label?(label) = self["label"].nil? || self["label"] == label

    # By the file's name alone, since the recording may have been made in another folder.
    def source_at(site)
      file, _, line = site.to_s.rpartition(":")
      source = @sources.find { File.basename(_1) == File.basename(file) }
      source ? File.readlines(source)[line.to_i - 1].to_s : ""
    end
  end
end
