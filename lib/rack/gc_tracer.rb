# frozen_string_literal: true

require_relative "../slotlight/tracer/real_gem"
return if Slotlight::RealGCTracer.loaded?("rack/gc_tracer")

require "erb"
require_relative "../gc_tracer"

module Rack
  # Logs the GC while the application runs, counts its requests, and can serve the log as a page.
  class GCTracerMiddleware
    def initialize(app, view_page_path: nil, filename: nil, logging_filename: nil, **options)
      file = filename || logging_filename || GC::Tracer.env_logging_filename
      @app = app
      # Absolute, since a server may change its directory.
      @log = file && ::File.absolute_path(file)
      @view_page_path = file && view_page_path
      GC::Tracer.start_logging(file, rusage: true, custom_fields: [:accesses], **options)
    end

    def call(env)
      path = env["PATH_INFO"].to_s.b
      page = @view_page_path&.b
      return view(env, as_text: path == "#{page}/text") if page && path.start_with?(page)

      count_access
      @app.call(env)
    end

    private

    def count_access
      GC::Tracer.custom_field_increment(0)
    rescue RuntimeError
      nil # The log has no custom field, which is no reason to fail a request.
    end

    def view(env, as_text:)
      log = ::File.read(@log.to_s, encoding: "UTF-8")
      as_text ? respond(env, 200, "text/plain", log) : respond(env, 200, "text/html", table_of(log))
    rescue SystemCallError
      respond(env, 404, "text/plain", "The GC log can't be read.\n")
    end

    def respond(env, status, type, body)
      headers = { "content-type" => type, "x-content-type-options" => "nosniff" }
      [status, headers, env["REQUEST_METHOD"] == "HEAD" ? [] : [body]]
    end

    def table_of(log)
      rows = log.scrub.each_line(chomp: true).with_index.map do |line, index|
        tag = index.zero? ? "th" : "td"
        "<tr>#{line.split("\t").map { |cell| "<#{tag}>#{ERB::Util.html_escape(cell)}</#{tag}>" }.join}</tr>\n"
      end
      %(<!DOCTYPE html>\n<meta charset="utf-8">\n<title>GC log</title>\n<table>\n#{rows.join}</table>\n)
    end
  end
end
