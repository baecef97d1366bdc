# frozen_string_literal: true

require_relative "../install/install_helper"

class CmakeInstallTest < SourceCopyTest
  def test_cmake_installs_the_command_without_ruby_or_zlib
    record(PROGRAM)
    env = { "PATH" => "#{path("no-ruby")}:#{ENV.fetch("PATH")}" }
    FileUtils.chmod("+x", path(write("no-ruby/ruby", "#!/bin/sh\nexit 1")))
    [%w[-S source -B build -DZLIB_LIBRARY= -DCMAKE_BUILD_TYPE=None], %w[--build build --parallel 2],
     %w[--install build --prefix prefix]].each do |step|
      succeed("cmake", *step, env:)
    end

    assert_match(/ 42  Item$/,
                 succeed(*%w[prefix/bin/slotlight report out.slot --view allocations --by class --top 0], env:).out)
    assert_one_line(/apt-get install zlib1g-dev/, execute(*%w[prefix/bin/slotlight html out.slot -o out.html]).err)
    assert_match(/\Aslotlight: this build lacks the page and pprof: apt-get install zlib1g-dev, then/,
                 succeed(*%w[prefix/bin/slotlight run true]).err)
    assert_records_mono("prefix/bin/slotlight", "run", "--", "mono", env:)
    assert_records_mono "mono", "--profile=slotlight", env: { "LD_LIBRARY_PATH" => path("prefix/lib") }
  end
end
