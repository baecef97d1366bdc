# frozen_string_literal: true

# Loaded before a program, this ends it and its forks with SIGKILL once their work is done.
at_exit { Process.kill(:KILL, Process.pid) }
