inherit_from: ../../.rubocop.yml

# These programs are what gets profiled. They hold objects in globals, define empty classes to count,
# burn time in empty blocks, and allocate from string literals, all on purpose.
Style/GlobalVars:
  Enabled: false
Lint/EmptyClass:
  Enabled: false
Lint/EmptyBlock:
  Enabled: false
Style/FrozenStringLiteralComment:
  Enabled: false
Style/Documentation:
  Enabled: false
Style/OneClassPerFile:
  Enabled: false
