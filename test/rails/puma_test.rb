# frozen_string_literal: true

require_relative "rails_helper"

# Clients keep asking while Puma's workers come and go. Each request makes one Market, and each answer
# names its worker, so the clients know what every worker's recording must hold.
class PumaTest < RailsTest
  CLIENTS = 4
  LABEL = "endpoint=products#show"

  def setup
    super
    add("config/initializers/worker.rb", <<~RUBY)
      ActiveSupport.on_load(:action_controller) { after_action { headers["worker"] = Process.pid.to_s } }
    RUBY
    # With its queue, a worker that stops closes each connection whose request has not come yet.
    @shop.edit("config/puma.rb") { "#{_1}queue_requests false\n" }
    @served = []
    @failed = []
  end

  # With preload_app!, Puma answers the signal for a phased restart with a hot one: the master execs.
  def test_a_preloaded_cluster_through_a_kill_and_a_restart
    assert_counts_survive("Preloading application", "restarting normally")
  end

  def test_a_phased_restart_and_a_kill
    @shop.edit("config/puma.rb") { _1.sub("preload_app!", "preload_app! false") }

    assert_counts_survive("Starting phased worker restart")
  end

  def test_the_same_in_light_mode_with_time_samples_and_rotation
    @shop.edit("config/puma.rb") { _1.sub("preload_app!", "preload_app! false") }
    killed = restart_and_kill(*%w[--alloc light --time cpu --hz 100 --rotate-time 1s])
    pids = report(*recordings)["processes"].map { _1["pid"] }

    assert_empty @shop.workers - pids
    assert_operator tally(*Dir.glob("app-#{killed}.*", base: @dir), by: :label)[LABEL], :>, 0
  end

  private

  def assert_counts_survive(*logged)
    killed = restart_and_kill("--time=cpu", "--alloc=exact")
    served = @served.tally
    counted = @shop.workers.to_h { |pid| [pid, tally("app-#{pid}.slot", class: "Market", by: :label)[LABEL]] }

    logged.each { assert_includes @shop.log, _1 }

    assert_equal served.except(killed), counted.except(killed)
    assert_includes served[killed]..(served[killed] + @failed.size), counted[killed]
    assert_equal [false], completeness("app-#{killed}.slot")
    assert_includes completeness(*@shop.workers.map { "app-#{_1}.slot" }), true
  end

  # Returns the pid of the worker that was killed.
  def restart_and_kill(*flags)
    @shop.start(*launcher(*flags))
    with_clients do
      Process.kill(:USR1, @shop.master)
      wait_for_service(4)
    end

    assert_empty @failed
    with_clients do
      Process.kill(:KILL, @shop.workers[2])
      wait_for_service(5)
    end
    @shop.stop

    # Only the requests that the worker had taken can die with it.
    assert_operator @failed.size, :<=, CLIENTS
    assert_empty @failed.grep_v(EOFError).grep_v(Errno::ECONNRESET)
    refute_match(/^slotlight:|\[BUG\]/, @shop.log)
    @shop.workers[2]
  end

  def with_clients
    is_done = false
    clients = Array.new(CLIENTS) { Thread.new { ask until is_done } }
    wait_for_service(2)
    yield
  ensure
    is_done = true
    clients.each(&:join)
  end

  def wait_for_service(boots)
    @shop.wait_for_boots(boots)
    earlier = @served.size
    wait_until { @shop.workers.last(2).all? { |pid| @served.drop(earlier).count(pid) >= 30 } }
  end

  def ask
    response = get("/products/3")
    response.code == "200" ? @served << response["worker"].to_i : @failed << response
  rescue IOError, SystemCallError => e
    @failed << e
  end
end
