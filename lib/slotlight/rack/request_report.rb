# frozen_string_literal: true

module Slotlight
  class Middleware
    # Records one request, and answers it with the page of `slotlight html`.
    class RequestReport
      PARAMETER = /(?:\A|&)slotlight(?:[=&]|\z)/n

      # Servers set RACK_ENV to "development" when it has no value, so every name must agree.
      def self.development?
        names = ENV.values_at("APP_ENV", "RACK_ENV", "RAILS_ENV").compact
        names << ::Rails.env.to_s if defined?(::Rails.env)
        names.uniq == ["development"]
      end

      def self.wanted?(env) = PARAMETER.match?(env["QUERY_STRING"].to_s.b)

      def initialize(env)
        require "stringio"
        require "tmpdir"
        @env = env
      end

      def respond(&request)
        Dir.mktmpdir("slotlight-request") do |directory|
          recording = File.join(directory, "request.slot")
          refusal = start(recording)
          next refusal if refusal

          response = finish(&request)
          success?(response) ? page(recording, response[1]) : response
        end
      end

      private

      def start(recording)
        # The defaults are given too, so that no SLOTLIGHT_* variable changes them.
        return if Slotlight.start(output: recording, alloc: :exact, time: :cpu,
                                  rotate_size: 0, rotate_time: 0, max_disk: 0)

        answer(500, "text/plain", "Slotlight cannot record this request. The server's stderr says why.\n")
      rescue Slotlight::Error => e
        answer(409, "text/plain", "#{e.message}. This request was not run.\n")
      end

      def finish
        response = yield
        drain(response[2]) if success?(response)
        response
      ensure
        Slotlight.stop
      end

      # Frameworks turn an exception into an error page, which a report must not hide.
      def success?(response) = response[0].to_i.between?(200, 399) && !response[1].key?("rack.hijack")

      def drain(body)
        body.respond_to?(:each) ? body.each(&:itself) : body.call(StringIO.new)
      ensure
        body.close if body.respond_to?(:close)
      end

      def page(recording, headers)
        root = Installation.root_of(Installation::COMMAND)
        return answer(500, "text/plain", "The slotlight command is not built, so there is no report.\n") unless root

        html = "#{recording}.html"
        command = [File.join(root, Installation::COMMAND), "html", recording, "--source", "-o", html]
        into_output = [:child, 1] # : [:child, Integer]
        said = IO.popen(command, err: into_output, &:read)
        return answer(500, "text/plain", said) unless File.exist?(html)

        # The request has run, so the browser needs the session that it left.
        answer(200, "text/html", File.binread(html), headers.select { |name, _| name.casecmp?("set-cookie") })
      end

      def answer(status, type, text, headers = {})
        own = { "content-type" => "#{type}; charset=utf-8", "cache-control" => "no-store",
                "x-content-type-options" => "nosniff" }
        [status, own.merge(headers), @env["REQUEST_METHOD"] == "HEAD" ? [] : [text]]
      end
    end
  end
end
