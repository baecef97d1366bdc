# frozen_string_literal: true

# For bin/check-syntax: ruby test/syntax.rb RELEASE PARSER FILE...
# PARSER is "ruby" for this Ruby's own, or GEM:VERSION:GRAMMAR.

# Each of these returns the first error in a source, or nil.
module FirstError
  module_function

  def ruby(source, _grammar)
    RubyVM::InstructionSequence.compile(source)
    nil
  rescue SyntaxError => e
    e.message
  end

  def prism(source, grammar)
    require "prism"
    error = Prism.parse(source, version: grammar).errors.first
    "line #{error.location.start_line}: #{error.message}" if error
  end

  def parser(source, grammar)
    require "parser/#{grammar.downcase}"
    builder = Parser::Builders::Default.new
    # Ruby allows invalid bytes in a string, and by default this gem does not.
    def builder.string_value(token) = token[0]
    strict = Parser.const_get(grammar).new(builder)
    strict.diagnostics.all_errors_are_fatal = true
    strict.parse(Parser::Source::Buffer.new("", source:))
    nil
  rescue Parser::SyntaxError => e
    "line #{e.diagnostic.location.line}: #{e.message}"
  end
end

release, parser, *files = ARGV
name, version, grammar = parser.split(":")
gem name, version if version
errors = files.filter_map do |file|
  error = FirstError.public_send(name, File.read(file, encoding: "UTF-8"), grammar)
  "Ruby #{release}: #{file}: #{error}" if error
end
abort errors.join("\n") if errors.any?
