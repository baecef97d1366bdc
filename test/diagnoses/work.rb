# frozen_string_literal: true

# Computes, and allocates nothing. The programs call it so that the GC's share of their time is a usual one.
def compute(steps) = (steps -= 1 while steps.positive?)
