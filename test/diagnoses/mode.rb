# frozen_string_literal: true

module Diagnoses
  # A way to record. Its name is one word or several, such as "light+killed". It is exact unless it says otherwise.
  class Mode
    FLAGS = { "exact" => [], "sampled" => %w[--alloc sampled], "light" => %w[--alloc light], "killed" => [],
              "rotated" => %w[--rotate-time 1s], "snapshot" => %w[--snapshot] }.freeze
    USUAL = %w[exact sampled light killed rotated].freeze

    attr_reader :name, :flags

    def initialize(name)
      @name = name
      @words = name.split("+")
      @flags = @words.flat_map { |word| FLAGS.fetch(word) { abort "the modes are #{FLAGS.keys.join(", ")}" } }
    end

    def light? = @words.include?("light")

    def killed? = @words.include?("killed")

    def snapshot? = @words.include?("snapshot")
  end
end
