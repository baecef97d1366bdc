inherit_from: ../.rubocop.yml

# A test starts a real process, so it checks several things about that one run.
Minitest/MultipleAssertions:
  Max: 8

Metrics/AbcSize:
  Max: 45

Metrics/ClassLength:
  Max: 200
