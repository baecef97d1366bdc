# frozen_string_literal: true

# `slotlight run` may put this folder on the load path, where it must hide none of the program's files.
require_relative "../autostart"
