# frozen_string_literal: true

require_relative "../ruby/probes_helper"

# The C library as a runtime's author gets it: installed, and then moved.
module InstalledLibrary
  ROOT = SlotlightTest::ROOT
  WORK = File.realpath(Dir.mktmpdir("slotlight-library"))
  PREFIX = File.join(WORK, "prefix")
  LUA = File.join(WORK, "lua/slotlight-lua")
  STEPS = [%W[-S #{ROOT} -B build], %w[--build build --parallel 2], %w[--install build --prefix first],
           %w[-E rename first prefix], %W[-S #{ROOT}/examples/lua -B lua -DCMAKE_PREFIX_PATH=#{PREFIX}],
           %w[--build lua]].freeze

  Minitest.after_run { FileUtils.rm_rf(WORK) }
  STEPS.each { system("cmake", *_1, chdir: WORK, out: File::NULL, exception: true) }
end
