# frozen_string_literal: true

# commotion.rb, with four gems that allocate in C.
require "ffi"
require "nokogiri"
require "oj"
require "sqlite3"

module LibC
  extend FFI::Library

  ffi_lib FFI::Library::LIBC
  attach_function :strdup, [:string], :pointer, blocking: true
end

# The process's own, which need not be libc's.
module Allocator
  extend FFI::Library

  ffi_lib FFI::Library::CURRENT_PROCESS
  attach_function :free, [:pointer], :void
end

PAGE = "<ul>#{"<li class='item'>text</li>" * 2000}</ul>".freeze
DOCUMENT = Array.new(2000) { { "id" => _1, "name" => "item #{_1}" } }.freeze

def query
  SQLite3::Database.new(":memory:") do |database|
    database.execute("create table rows (body)")
    100.times { database.execute("insert into rows values (?)", ["x" * 10_000]) }
    check(database.get_first_value("select sum(length(body)) from rows"), 1_000_000)
  end
end

EXTRA = [proc { check(Nokogiri::HTML5(PAGE).css("li").size, 2000) }, proc {
  check(Oj.load(Oj.dump(DOCUMENT)), DOCUMENT)
},
         proc { query }, proc { 20.times { Allocator.free(LibC.strdup(PAGE)) } },
         proc { check(FFI::MemoryPointer.new(:char, 500_000).size, 500_000) }].freeze
require_relative "commotion"
