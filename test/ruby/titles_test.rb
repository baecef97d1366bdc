# frozen_string_literal: true

require_relative "test_helper"

class TitlesTest < SlotlightTest
  def test_titles_are_cut_to_their_opening_words
    { "sidekiq 7.2.0 shop [0 of 5 busy]" => "sidekiq", "unicorn worker[3] -c config.rb" => "unicorn worker 3",
      "resque-2.6.0: Waiting for mail" => "resque Waiting for", "delayed_job.1" => "delayed_job.1",
      "billing importer" => "billing importer", "/srv/bin/tool --token abc" => "tool" }.each do |given, title|
      record("Process.setproctitle(#{given.inspect})")

      assert_equal [[title, "one-off"]], titles_and_roles("out.slot")
    end
  end

  def test_a_server_has_a_master_and_workers_and_what_it_spawns_is_neither
    record(<<~RUBY)
      $0 = "puma 6.4.2 (tcp://user:swordfish@0.0.0.0:3000) [shop]"
      2.times { |i| Process.wait(fork { $0 = "puma: cluster worker \#{i}: \#{Process.ppid} [shop]" }) }
      system(RbConfig.ruby, "-e", "1")
    RUBY

    assert_equal [["puma master", "parent"], ["puma worker 0", "worker"], ["puma worker 1", "worker"],
                  ["ruby -e", "one-off"]], titles_and_roles(*recordings)
    recordings.each { refute_includes File.binread(path(_1)), "swordfish" }
  end

  def test_a_worker_that_keeps_its_parents_title_is_told_apart
    record("Process.wait(fork {})", "--alloc", "off")

    assert_equal [["main.rb", "parent"], ["main.rb worker", "worker"]], titles_and_roles(*recordings)
  end

  def test_a_daemon_is_no_worker
    record("Process.daemon(true, true); $0 = 'mailer'; File.write('done', '')")
    wait_until { File.exist?(path("done")) && titles_and_roles(*recordings).assoc("mailer") }

    assert_equal ["one-off"], titles_and_roles(*recordings).map(&:last).uniq
  end

  def test_a_killed_process_has_its_title
    launcher, = record_in_background("$0 = 'importer'; puts 1; sleep")
    wait_until { titles_and_roles("out.slot") == [%w[importer one-off]] }
    signal_group(:KILL, launcher)
    finish(launcher)

    assert_match(/^importer, pid /, slotlight("report", "out.slot").out)
  end

  def test_an_argument_is_stored_only_if_a_gem_has_a_file_of_its_name
    write("gems/tool-1.0/lib/commands/runner.rb", "Object.new")
    write("Gemfile", "")
    File.chmod(0o755, path(write("bin/tool", "#!/usr/bin/env ruby\nload 'gems/tool-1.0/lib/commands/runner.rb'"
                                             .sub("'gems", "'#{@dir}/gems"))))
    [[RUBY], [RUBY, Gem.bin_path("bundler", "bundle"), "exec"]].each do |start|
      { "runner" => "tool runner", "swordfish" => "tool" }.each do |argument, title|
        succeed(*run_command, *start, "bin/tool", argument, "opensesame")

        assert_equal [[title, "one-off"]], titles_and_roles("out.slot")
        refute_match(/swordfish|opensesame/, File.binread(path("out.slot")))
      end
    end
  end

  private

  def titles_and_roles(*files) = report(*files)["processes"].map { _1.values_at("title", "role") }.sort
end
