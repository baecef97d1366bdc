# frozen_string_literal: true

require_relative "core"

module Slotlight
  # What a block may allocate. The minitest assertion and the RSpec matcher are made of this.
  class Allowance
    # In the order of a row's figures.
    LIMITS = %i[objects bytes live_objects live_bytes].freeze
    ROWS_SHOWN = 10

    def initialize(of: nil, this_thread: false, **limits)
      unless limits.any? && (limits.keys - LIMITS).empty? && limits.values.all? { |most| count?(most) }
        raise ArgumentError, "limits are whole numbers named #{LIMITS.join(", ")}, and one is needed; " \
                             "got #{limits.inspect}"
      end

      @limits = limits
      @kind = of
      @this_thread = this_thread
      @results = []
    end

    # Runs the block once. Returns what it did too much of, with the sites, or nil.
    def excess_of(&block)
      raise ArgumentError, "give the code to measure as a block" unless block

      measuring(block).call
      excess
    end

    # A proc that runs and measures the block, however that is left. It allocates nothing itself, so
    # another allowance can measure it in turn.
    def measuring(block)
      unless Slotlight.respond_to?(:tally, true) && Slotlight.method(:tally).arity == 4
        raise Error, "allocations can't be counted: #{Installation.load_error || "an older Slotlight is loaded"}"
      end

      wants_live = @limits.key?(:live_objects) || @limits.key?(:live_bytes)
      @results.clear
      proc { Slotlight.__send__(:tally, @kind, @this_thread, wants_live, @results, &block) }
    end

    # What the block that was measured last did too much of, or nil.
    def excess
      rows = @results.last ||
             raise(Error, "allocations can't be counted exactly beside Ractors, another tracer or a nearly full stack")
      # Minitest starts its worker threads in every run, and they get their first turn at any moment.
      rows = rows.reject { |row| row.first.end_with?("/minitest/parallel.rb") }
      excesses = @limits.filter_map { |name, most| describe_excess(rows, name, most) }
      excesses.join("\n") if excesses.any?
    end

    def to_s
      "at most #{@limits.map { |name, most| amount(most, name) }.join(" and ")}"
    end

    private

    def count?(value) = value.is_a?(Integer) && !value.negative?

    def describe_excess(rows, name, most)
      sites = rows.map do |path, line, kind, *figures|
        [figures.fetch(LIMITS.index(name).to_i), "#{path}:#{line}", kind]
      end
      total = sites.sum(&:first)
      return if total <= most

      ["Expected at most #{amount(most, name)}, but got #{grouped(total)}:", *list(sites)].join("\n")
    end

    def list(sites)
      sites = sites.select { |site| site.first.positive? }.sort_by { |figure, *names| [-figure, *names] }
      lines = sites.first(ROWS_SHOWN).map do |figure, site, kind|
        "#{grouped(figure).rjust(13)}  #{printable(site).delete_prefix("#{printable(Dir.pwd)}/")}  #{printable(kind)}"
      end
      sites.size > ROWS_SHOWN ? [*lines, "and #{sites.size - ROWS_SHOWN} more"] : lines
    end

    def amount(number, name)
      noun = name.to_s.tr("_", " ")
      "#{grouped(number)} #{number == 1 ? noun.chop : noun}#{" of #{printable(@kind.to_s)}" if @kind}"
    end

    def grouped(number) = number.to_s.gsub(/\B(?=(\d{3})+\z)/, ",")

    def printable(text) = text.dup.force_encoding("UTF-8").scrub.gsub(/[[:cntrl:]]/) { |odd| odd.dump[1..-2].to_s }
  end
end
