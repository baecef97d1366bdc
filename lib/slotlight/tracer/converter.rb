# frozen_string_literal: true

require_relative "../installation"
require_relative "player"

module Slotlight
  # slotlight-objspace-convert: the command makes the PNG files, and a player is put beside them.
  module Converter
    USAGE = <<~TEXT
      Usage: slotlight-objspace-convert [DIR]

      Converts what GC::Tracer.start_objspace_recording wrote to DIR (objspace_records by default)
      into DIR/png/, and writes DIR/viewer.html, which plays it.
    TEXT

    class << self
      # Returns the exit status.
      def run(arguments)
        return help if arguments.intersect?(%w[-h --help])
        return refuse("name one folder; see --help") if arguments.size > 1 || arguments.first&.start_with?("-")

        convert(arguments.first || "objspace_records")
      rescue SystemCallError => e
        refuse(e.message.sub(/ @ \w+ -/, ":"))
      end

      private

      def convert(directory)
        root = Installation.root_of(Installation::COMMAND)
        return refuse("the command is not built: it needs Linux and a C compiler") unless root

        system(File.join(root, Installation::COMMAND), "ppm2png", directory, exception: false)
        status = Process.last_status&.exitstatus
        return refuse("the conversion to PNG did not finish") unless status && status <= 2

        # With 1, a damaged picture was left out, such as the last one of a killed process.
        status == 2 ? status : [status, write_player(directory)].max
      end

      def write_player(directory)
        player = Player.new(directory)
        return refuse("#{directory} has no pictures to play") if player.empty?

        page = File.join(directory, "viewer.html")
        File.write(page, player.html)
        puts "Open #{page}#{", and keep png/ beside it" unless player.holds_pictures?}"
        0
      end

      def help
        puts USAGE
        0
      end

      def refuse(reason)
        warn "slotlight: #{reason}"
        2
      end
    end
  end
end
