inherit_from: ../../programs/.rubocop.yml

# What these programs keep, they keep in constants.
Style/MutableConstant:
  Enabled: false
