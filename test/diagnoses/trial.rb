# frozen_string_literal: true

require "fileutils"
require "json"
require "open3"
require "shellwords"
require_relative "mode"
require_relative "program"

module Diagnoses
  # One program in one mode: its recordings, and what the summary makes of them.
  class Trial
    attr_reader :program, :mode

    def initialize(program, mode, recordings)
      @program = program
      @mode = mode
      @folder = File.join(recordings, program.name, mode.name)
    end

    def recorded? = File.directory?(@folder)

    # The folder gets its name last, so that a run that was interrupted is never scored.
    def record
      unfinished = "#{@folder}.unfinished"
      FileUtils.rm_rf(unfinished)
      FileUtils.mkdir_p(unfinished)
      program.record(mode, unfinished)
      File.rename(unfinished, @folder)
    end

    def findings
      @findings ||= begin
        json, errors, status = Open3.capture3(*SLOTLIGHT, "report", "--json", *Dir.glob("#{@folder}/*.slot"))
        raise "no report of #{@folder}: #{errors}" unless status.success?

        JSON.parse(json).fetch("findings")
      end
    end

    def right? = program.answer.met_by?(findings, mode)

    def size_due? = program.answer["bytes"] && cause_due? && right?

    def sized?(errors = 1) = !size_due? || program.answer.sized_by?(findings.first, errors)

    # Whether the first finding is no leak, or else its next command lists its line.
    def evidence_agrees?
      finding = findings.first
      return true unless finding && finding["next"].match?(/--view (growth|native)/)

      json, = Open3.capture2("#{SLOTLIGHT.shelljoin} #{finding["next"].delete_prefix("slotlight ")} --json")
      JSON.parse(json).fetch("rows").any? { _1.values_at("name", "site").include?(finding["name"]) }
    end

    def cause_due? = !program.answer.healthy? && program.answer.due_in?(mode)

    def to_s
      said = findings.map { "#{_1.values_at("kind", "method", "app_site", "label").compact.join(", ")}: #{_1["text"]}" }
      ["#{program.name}, #{mode.name}: the answer is #{program.answer}", *(said.empty? ? "no findings" : said)]
        .join("\n    ")
    end
  end
end
