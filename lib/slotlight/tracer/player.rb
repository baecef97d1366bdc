# frozen_string_literal: true

require "json"

module Slotlight
  # The page that plays a folder of converted pictures.
  class Player
    FRAME = /\A(\d+)\.([012])\.ppm\z/
    # Browsers are slow to open more than this, so a longer film stays in its own files.
    HELD_BYTES_MAX = 32 << 20

    def initialize(directory)
      @directory = directory
      @names = Dir.children(File.join(directory, "ppm")).select { |name| name.b.match?(FRAME) && File.file?(png(name)) }
    end

    def empty? = @names.empty?

    def holds_pictures? = @names.sum { |name| File.size(png(name)) } <= HELD_BYTES_MAX

    def html
      # With no "<", no text can end the script element that holds it.
      film = JSON.generate({ frames:, legend:, **extent }).gsub("<") { "\\u003c" }
      asset("player.html").gsub(/\{\{\w+\}\}/, "{{film}}" => film, "{{script}}" => asset("player.js"))
    end

    private

    def png(name) = File.join(@directory, "png", "#{name}.png")

    def asset(name) = File.read(File.join(__dir__.to_s, name), encoding: "UTF-8")

    def frames
      is_held = holds_pictures?
      @names.sort_by { |name| [name.to_i, name] }.map do |name|
        source = is_held ? "data:image/png;base64,#{[File.binread(png(name))].pack("m0")}" : "png/#{name}.png"
        { collection: name.to_i, phase: name[FRAME, 2].to_i, source: }
      end
    end

    # The most slots in a row and the most rows, from the PNGs' headers, so that one scale suits every frame.
    def extent
      sizes = @names.map { |name| File.binread(png(name), 24).to_s.ljust(24, "\0").unpack("@16NN") }
      { width: sizes.map(&:first).max, height: sizes.map(&:last).max }
    end

    def legend
      File.read(File.join(@directory, "color_description.txt"), encoding: "UTF-8").scrub.each_line.map do |line|
        meaning, color = line.chomp.split("\t")
        { meaning:, color: }
      end
    end
  end
end
