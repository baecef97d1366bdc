inherit_from: ../../.rubocop.yml

# A workload is one self-contained program, described at its top.
Style/Documentation:
  Enabled: false
Style/OneClassPerFile:
  Enabled: false
