# frozen_string_literal: true

# Loaded into a program that advice.rb runs without Slotlight. It runs the advised code before the first fork, and
# each process notes its memory as it ends: all that is resident, or in a worker what is its own.
module Advised
  MAIN = Process.pid

  def self.note_memory
    is_worker = Process.pid != MAIN
    kilobytes = File.read("/proc/self/smaps_rollup")[is_worker ? /^Private_Dirty:\s*(\d+)/ : /^Rss:\s*(\d+)/, 1]
    File.write(ENV.fetch("ADVISED_NOTES"), "#{is_worker ? "worker" : "main"} #{kilobytes.to_i * 1024}\n", mode: "a")
  end

  def _fork
    code = ENV.delete("ADVISED_CODE")
    TOPLEVEL_BINDING.eval(code) if code
    super
  end
end

Process.singleton_class.prepend(Advised)
at_exit { Advised.note_memory }
