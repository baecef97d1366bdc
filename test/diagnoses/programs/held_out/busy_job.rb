# finds: cpu
# label: job=DigestJob
# options: --time cpu
# Five kinds of job run equally often, and one takes over half of the CPU.
require "slotlight"
require_relative "../../work"

def notify(number) = Array.new(40) { "recipient #{number + _1}" }.join

def rank(number) = (1..500).sort_by { (_1 * number) % 101 }.take(10)

repeat_for_cpu_seconds(1.5) do
  %w[MailJob SyncJob DigestJob PurgeJob IndexJob].cycle(1000).with_index do |job, number|
    Slotlight.label(job:) { job == "DigestJob" ? rank(number) : notify(number) }
  end
end
